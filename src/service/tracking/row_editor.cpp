#include "service/tracking/row_editor.h"

#include <algorithm>

#include "core/tagset/tagset.h"
#include "pg/function.h"
#include "pg/notice.h"
#include "pg/parse.h"
#include "pg/select.h"
#include "service/fields/values.h"
#include "service/write/tag_writes.h"

extern "C" {
#include <datatype/timestamp.h>
#include <utils/lsyscache.h>
}

namespace tagging {
namespace {

std::string_view kept_until_next_row(std::string_view text) {
    return pg::content_of(pg::varlena_datum(text));
}

// A year or a version is a fair name, even where JSON has it as a number.
std::vector<std::string_view> names_in_json(const Mapping& mapping, pg::Raw jsonb) {
    using Kind = pg::Json::Kind;
    const auto fail = [&](std::string_view verb, const pg::Json& found) {
        throw Error(sqlstate::kBadArgument,
                    concat(mapping.describe(kTagsColumn), " must hold an array of names"),
                    concat("It ", verb, " ", found.kind_name(), "."));
    };
    std::vector<std::string_view> names;
    const pg::Json array = pg::Json::of(jsonb);
    if (array.kind() == Kind::Null) {
        return names;
    }
    if (array.kind() != Kind::Array) {
        fail("is", array);
    }
    for (const auto& [key, element] : array.entries()) {
        if (element.kind() == Kind::String) {
            names.push_back(element.string());
        } else if (element.kind() == Kind::Number) {
            names.push_back(kept_until_next_row(element.number()));
        } else if (element.kind() != Kind::Null) {
            fail("has an element that is", element);
        }
    }
    return names;
}

}  // namespace

void Refusals::refuse(std::string_view item, Error error) const {
    if (is_fault_of_input(error)) {
        error.detail += concat(error.detail.empty() ? "" : " ", "The row is ",
                               item.empty() ? "" : concat("item ", in_quotes(item), ", "), "in ",
                               mapping_.describe(), ".");
    }
    if (!mapping_.replica || !is_fault_of_input(error)) {
        throw Error(std::move(error));
    }
    if (warns_) {
        error.message = concat("skipping a value of a tracked table: ", error.message);
        pg::warning(error);
    }
}

std::vector<std::string_view> tag_names_in(const Mapping& mapping, const TableRow& row) {
    const NullableDatum column = row.value(kTagsColumn);
    const Oid type = mapping.columns[kTagsColumn].type;
    std::vector<std::string_view> names;
    if (column.isnull) {
        return names;
    }
    if (type == JSONBOID) {
        names = names_in_json(mapping, {column.value});
    } else if (type == JSONOID) {
        names = names_in_json(mapping, {pg::parse_value(JSONBOID, pg::bytes_of(column.value))});
    } else if (type == TEXTARRAYOID || pg::call([&] { return type_is_array(type); })) {
        const std::vector<NullableDatum> elements = pg::elements_of(column.value);
        names.reserve(elements.size());
        for (const NullableDatum element : elements) {
            names.push_back(element.isnull ? "" : pg::bytes_of(element.value));
        }
    } else {
        for (const packed::Tag& tag : TagSet(pg::bytes_of(column.value))) {
            names.push_back(kept_until_next_row(tag.slug()));
        }
    }
    check_count(names.size(), kMaxTagsInSet, "tags in one row");
    std::erase_if(names, is_blank);
    return names;
}

void require_stated_scope(const Mapping& mapping, const Tenant& tenant) {
    if (tenant.uses_scopes && !mapping.has(kScopeColumn) && !mapping.unscoped) {
        throw refusal_by("scope_required", {},
                         concat("rows of ", mapping.describe(), " must state their scope"),
                         concat("Tenant ", in_quotes(tenant.name),
                                " uses scopes, and an item with none is seen by everyone."),
                         "Call tagging.track with a scope_column, or with unscoped => true for none.");
    }
}

void put_in_order_of(std::span<const ColumnTag> tags, ItemEdit& edit) {
    edit.put_in_order([&](const Tagging& tagging, const TagHead& root) {
        const auto found =
            std::ranges::find(tags, root.id, [](const ColumnTag& tag) { return tag.root->id; });
        return found != tags.end() && !tagging.by_model() ? std::optional<size_t>(found - tags.begin())
                                                          : std::nullopt;
    });
}

bool RowEditor::place(const TableRow& row, ColumnSet columns, ItemEdit& edit, bool has_scope) const {
    const auto is_given = [&](ColumnRole role) { return includes(columns, role) && mapping_.has(role); };
    const std::string_view item = edit.item().key;
    if (is_given(kScopeColumn)) {
        std::string scope;
        scratch_.run([&] { scope = row.text(kScopeColumn).value_or(""); });
        if (!refusals_.attempt(item, [&] { edit.move_to(check_scope(scope)); })) {
            edit.erase();
            return false;
        }
    } else if (edit.is_new() && !has_scope) {
        if (!refusals_.attempt(item, [&] { require_stated_scope(mapping_, writer_.tenant()); })) {
            edit.erase();
            return false;
        }
        edit.move_to("");
    }
    if (is_given(kRestrictedColumn)) {
        edit.set_restricted(
            pg::from_datum<std::optional<bool>>(row.value(kRestrictedColumn)).value_or(false));
    }
    if (const auto time = is_given(kCreatedColumn) ? row.created_at() : std::nullopt;
        time && *time != edit.item().created_at) {
        refusals_.attempt(item, [&] {
            if (TIMESTAMP_NOT_FINITE(*time)) {
                throw Error(sqlstate::kBadArgument,
                            concat(mapping_.describe(kCreatedColumn), " must be finite"));
            }
            edit.set_created_at(*time);
        });
    }
    return true;
}

void RowEditor::set_values(const TableRow& row, ColumnSet columns, ItemEdit& edit) const {
    for (size_t column = kFirstFieldColumn; column < mapping_.columns.size(); ++column) {
        if (!includes(columns, column)) {
            continue;
        }
        const Field& field = fields_[column - kFirstFieldColumn];
        std::optional<FieldValue> value;
        if (const NullableDatum datum = row.value(column); !datum.isnull) {
            scratch_.run([&] {
                refusals_.attempt(edit.item().key, [&] {
                    value = field_value_of(field, datum.value, mapping_.columns[column].type);
                });
            });
        }
        edit.set_field(field, std::move(value));
    }
}

void RowEditor::set_tags(std::span<const ColumnTag> tags, ItemEdit& edit,
                         std::optional<Microseconds> added_at) const {
    if (!edit.taggings().empty()) {
        edit.revise([&](const Tagging& tagging, const TagHead& root) {
            return tagging.source != Source::User ||
                   std::ranges::any_of(tags, [&](const ColumnTag& tag) { return tag.root->id == root.id; });
        });
    }
    // Dating an old row's tags today would make them all trend.
    const Microseconds time =
        added_at.value_or(std::min(current_time(), edit.is_new() ? edit.item().created_at : INT64_MAX));
    for (const ColumnTag& tag : tags) {
        refusals_.attempt(edit.item().key, [&] {
            edit.add(*tag.root, tagging_of(writer_, Source::User, {}, {}, time), Repeat::AnyActor,
                     trim_name(tag.spelling));
        });
    }
}

}  // namespace tagging
