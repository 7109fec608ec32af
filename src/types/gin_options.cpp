#include "types/gin_options.h"

#include "types/tagset.h"

extern "C" {
#include <access/reloptions.h>
#include <commands/defrem.h>
#include <commands/event_trigger.h>
}

namespace tagging::types {

namespace {

// The list is kept as typed in a row of pg_attribute, and the server compresses a row of more than 2,032
// bytes. It then indexes that row under no address, which fails the command and can fail later DDL in the
// database. common_tags() has this number too.
constexpr size_t kMaxCommonListBytes = 1800;

// As the server caches them with the index. The list follows, as a stored set.
struct ParsedOptions {
    int32 varlena_header;
    bool pairs;
    int32 common_offset;  // zero without a list
};

void check_list_size(size_t bytes) {
    if (bytes > kMaxCommonListBytes) {
        throw Error(sqlstate::kPastLimit, "the list in option \"common\" is too long",
                    concat("It has ", bytes, " bytes, and the limit is ", kMaxCommonListBytes, "."),
                    "List only the most common tags, as tagging.common_tags() does.");
    }
}

// Any option but `pairs` counts, since the server stores even a misspelled one before it looks at it.
void check_list_sizes_in(const Node* statement) {
    if (IsA(statement, CreateSchemaStmt)) {
        const List* parts = reinterpret_cast<const CreateSchemaStmt*>(statement)->schemaElts;
        for (int part = 0; part < list_length(parts); ++part) {
            check_list_sizes_in(static_cast<const Node*>(list_nth(parts, part)));
        }
    }
    const List* columns =
        IsA(statement, IndexStmt) ? reinterpret_cast<const IndexStmt*>(statement)->indexParams : nullptr;
    for (int number = 0; number < list_length(columns); ++number) {
        const auto* column = static_cast<const IndexElem*>(list_nth(columns, number));
        if (column->opclass == nullptr ||
            std::string_view(static_cast<const String*>(llast(column->opclass))->sval) != "tagset_ops") {
            continue;
        }
        size_t bytes = 0;
        for (int place = 0; place < list_length(column->opclassopts); ++place) {
            auto* option = static_cast<DefElem*>(list_nth(column->opclassopts, place));
            if (option->arg != nullptr && std::string_view(option->defname) != "pairs") {
                bytes += strlen(pg::call([&] { return defGetString(option); }));
            }
        }
        check_list_size(bytes);
    }
}

std::string_view stored_common_list(std::string_view text) {
    check_list_size(text.size());
    try {
        return pg::bytes_of(tagset_from_text(text));
    } catch (Error& error) {
        error.message = concat("invalid value for option \"common\": ", error.message);
        throw;
    }
}

// The server asks for the size first, with no place to write to.
Size fill_common_list(const char* text, void* place) {
    std::string_view stored;
    if (text != nullptr) {
        pg::enter([&] { stored = stored_common_list(text); });
    }
    if (place != nullptr) {
        stored.copy(static_cast<char*>(place), stored.size());
    }
    return stored.size();
}

// The values are in the order of their declaration.
void refuse_common_without_pairs(void* /*parsed*/, relopt_value* values, int /*count*/) {
    const relopt_value& pairs = values[0];
    const relopt_value& common = values[1];
    pg::enter([&] {
        if (common.isset && pairs.isset && !pairs.values.bool_val) {
            throw Error(sqlstate::kBadArgument, "option \"common\" cannot be used with \"pairs\" turned off",
                        {}, "Leave out one of the two options.");
        }
    });
}

local_relopts* declare_pairs(FunctionCallInfo fcinfo) {
    auto* options = reinterpret_cast<local_relopts*>(PG_GETARG_POINTER(0));
    pg::call([&] {
        init_local_reloptions(options, sizeof(ParsedOptions));
        add_local_bool_reloption(options, "pairs", "also index each pair of tags", false,
                                 offsetof(ParsedOptions, pairs));
    });
    return options;
}

}  // namespace

GinOptions gin_options_of(FunctionCallInfo fcinfo) {
    const bytea* bytes =
        pg::call([&] { return PG_HAS_OPCLASS_OPTIONS() ? PG_GET_OPCLASS_OPTIONS() : nullptr; });
    if (bytes == nullptr) {
        return {};
    }
    const auto* parsed = reinterpret_cast<const ParsedOptions*>(bytes);
    if (parsed->common_offset == 0) {
        return {parsed->pairs, std::nullopt};
    }
    const std::string_view whole(reinterpret_cast<const char*>(bytes), VARSIZE(bytes));
    return {true, TagSet(whole.substr(parsed->common_offset))};
}

// An event trigger, because the class sees its options only after the server has stored them.
TAGGING_FUNCTION(gin_check_options) {
    if (!CALLED_AS_EVENT_TRIGGER(fcinfo)) {
        throw Error(sqlstate::kBadTrigger, "function must be called as an event trigger");
    }
    check_list_sizes_in(reinterpret_cast<EventTriggerData*>(fcinfo->context)->parsetree);
    PG_RETURN_VOID();
}

// The catalog of 0.1.0 names this one.
TAGGING_FUNCTION(gin_options) {
    declare_pairs(fcinfo);
    PG_RETURN_VOID();
}

// A connection that still runs the library of 0.1.0 would ignore `common`, and write rows without their
// pairs. That library lacks this name, so it fails instead.
TAGGING_FUNCTION(gin_options_with_common) {
    local_relopts* options = declare_pairs(fcinfo);
    pg::call([&] {
        add_local_string_reloption(options, "common", "also index each pair of these tags", nullptr, nullptr,
                                   fill_common_list, offsetof(ParsedOptions, common_offset));
        register_reloptions_validator(options, refuse_common_without_pairs);
    });
    PG_RETURN_VOID();
}

}  // namespace tagging::types
