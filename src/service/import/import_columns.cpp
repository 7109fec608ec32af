#include "service/import/import_columns.h"

#include <algorithm>

#include "core/names/name.h"
#include "core/names/typo.h"
#include "pg/select.h"

extern "C" {
#include <datatype/timestamp.h>
}

namespace tagging {
namespace {

struct ColumnDefinition {
    std::string_view name;
    std::string_view other_names = {};  // that people give it, as letters_of has them, between spaces
    Oid type = TEXTOID;
    std::string_view type_name = "text";
};

constexpr std::array<ColumnDefinition, kImportColumns> kColumnDefinitions = {
    {{"tenant"},
     {"item"},
     {"tag"},
     {"name", " displayname "},
     {"scope", " project space workspace team group folder channel board visibility "},
     {"restricted", " restrict restriction private ", BOOLOID, "bool"},
     {"source"},
     {"confidence", " conf probability ", FLOAT8OID, "float8"},
     {"state", " status "},
     {"added_by", " actor user tagger createdby taggedby "},
     {"added_at",
      " added addedon addeddate date dateadded created createdat createdon createddate creationdate"
      " datecreated insertedat taggedat taggedon timestamp ",
      TIMESTAMPTZOID, "timestamptz"},
     {"item_created_at", " itemcreated itemdate ", TIMESTAMPTZOID, "timestamptz"},
     {"fields"},
     {"spelling"},
     {"synonym_of", " synonym alias aliases aliasof target canonical consequent "},
     {"uses", " use usage count postcount usecount frequency ", INT8OID, "int8"},
     {"description", " desc excerpt "},
     {"color", " colour "}}};

constexpr std::string_view kHintForNumbers =
    "Convert it in a view: to_timestamp takes the seconds since 1970.";

// A spreadsheet writes added_at as "Added At", and an ORM as "addedAt".
bool is_heading_of(const ColumnDefinition& column, std::string_view heading) {
    for (const char letter : column.name) {
        if (heading.starts_with(letter) ||
            (letter == '_' && (heading.starts_with(' ') || heading.starts_with('-')))) {
            heading.remove_prefix(1);
        } else if (letter != '_') {
            return false;
        }
    }
    return heading.empty();
}

std::string letters_of(std::string_view heading) {
    std::string letters = spelling_key_of(heading);
    std::erase_if(letters,
                  [](char byte) { return std::string_view(" _-.?").find(byte) != std::string::npos; });
    return letters;
}

// The column's name with a typo, another name for it, or either with a word such as "is" or "id".
bool is_near_miss_of(const ColumnDefinition& column, std::string_view heading) {
    constexpr size_t kShortestWithTypo = 5;
    // The one is a way to have a column ignored, and the other is too common to be a typo for "scope".
    const std::string letters = letters_of(heading);
    if (heading.starts_with('_') || letters == "score") {
        return false;
    }
    const std::string name = letters_of(column.name);
    for (const std::string_view before : {"", "is", "item", "tag", "tagging"}) {
        for (const std::string_view after : {"", "s", "id", "ids", "key", "name", "flag", "utc"}) {
            // An item's name is not the tag's.
            if (letters.size() <= before.size() + after.size() || !letters.starts_with(before) ||
                !letters.ends_with(after) || (before == "item" && name == "name")) {
                continue;
            }
            const std::string stem =
                letters.substr(before.size(), letters.size() - before.size() - after.size());
            if (stem == name || column.other_names.find(concat(" ", stem, " ")) != std::string::npos) {
                return true;
            }
        }
    }
    return name.size() >= kShortestWithTypo && within_one_typo(letters, name, Extent::Whole);
}

// The server would read 1137181130 as a day in the year 113718. Only ISO 8601's 20240105 is a date.
bool is_number_and_no_date(std::string_view text) {
    constexpr std::string_view kDigits = "0123456789";
    constexpr size_t kDigitsOfDate = 8;
    text = trim_name(text);
    const size_t digits = std::min(text.find_first_not_of(kDigits), text.size());
    if (digits == kDigitsOfDate && digits == text.size()) {
        return !text.starts_with("19") && !text.starts_with("20");
    }
    const bool is_number =
        text.find_first_of(kDigits) != std::string::npos &&
        text.find_first_not_of("0123456789.,eE+", text.starts_with('-') ? 1 : 0) == std::string::npos &&
        std::ranges::count(text, '.') <= 1;
    return is_number || digits > kDigitsOfDate;
}

Datum parse_time(std::string_view column, std::string_view text) {
    if (is_number_and_no_date(text)) {
        throw Error(sqlstate::kBadText, concat(column, " ", in_quotes(text), " is a number, not a time"), {},
                    std::string(kHintForNumbers));
    }
    try {
        return pg::parse_value(TIMESTAMPTZOID, text);
    } catch (const Error& error) {
        if (const auto order = pg::date_order_that_reads(text)) {
            throw WrongDateStyle(
                error.state, concat(column, " ", in_quotes(text), " does not fit the session's DateStyle"),
                "Other rows would have their day and month swapped.",
                concat("If all dates are written this way, run SET DateStyle = '", *order, "' first."));
        }
        throw;
    }
}

}  // namespace

ImportColumns::ImportColumns(Oid relation, ImportKind kind) : kind_(kind) {
    const std::string name = pg::qualified_name_of(relation);
    std::string list;
    int selected = 0;
    for (const pg::Column& column : pg::columns_of(relation)) {
        const std::string heading = spelling_key_of(column.name);
        const auto* definition = std::ranges::find_if(
            kColumnDefinitions, [&](const ColumnDefinition& one) { return is_heading_of(one, heading); });
        if (definition == kColumnDefinitions.end() || !reads(definition - kColumnDefinitions.begin())) {
            ignored_.push_back(column.name);
            continue;
        }
        const std::string described = concat("column ", in_quotes(column.name), " of relation ", name);
        if ((definition->name == "tag" || definition->name == "synonym_of") &&
            pg::is_collection_type(column.type)) {
            throw Error(sqlstate::kBadArgument, concat(described, " holds lists"),
                        "An import takes one tag a row, as text.",
                        "A view can give each tag a row, with unnest or jsonb_array_elements_text.");
        }
        if (definition->type == TIMESTAMPTZOID && pg::is_number_type(column.type)) {
            throw Error(sqlstate::kBadArgument, concat(described, " holds numbers, not times"), {},
                        std::string(kHintForNumbers));
        }
        Place& place = places_[definition - kColumnDefinitions.begin()];
        if (place.number >= 0) {
            throw Error(sqlstate::kAmbiguousColumn,
                        concat("relation ", name, " has more than one column ", in_quotes(definition->name)));
        }
        // A staged file has only text. Parsing that here lets one bad value cost one row.
        place = {selected++, pg::is_text_type(column.type)};
        list += concat(list.empty() ? "" : ", ", pg::quoted_identifier(column.name), "::pg_catalog.",
                       place.is_text ? "text" : definition->type_name);
    }
    check_absent_columns(name);
    query_ = concat("SELECT ", list, " FROM ", name);
}

bool ImportColumns::reads(size_t number) const {
    const auto column = static_cast<ImportColumn>(number);
    return column == ImportColumn::Tenant || column == ImportColumn::Tag ||
           (column >= ImportColumn::SynonymOf) == (kind_ == ImportKind::Vocabulary);
}

void ImportColumns::check_absent_columns(const std::string& relation) const {
    std::string message;
    std::string detail;
    for (size_t number = 0; number < kImportColumns; ++number) {
        const ColumnDefinition& column = kColumnDefinitions[number];
        if (places_[number].number >= 0 || !reads(number)) {
            continue;
        }
        const std::string missing = concat("relation ", relation, " has no column ", in_quotes(column.name));
        if (static_cast<ImportColumn>(number) <= ImportColumn::Tag) {
            throw Error(sqlstate::kBadArgument, missing,
                        kind_ == ImportKind::Vocabulary ? "A vocabulary needs the columns tenant and tag."
                                                        : "An import needs the columns tenant, item and tag.",
                        "A view can rename columns, or supply a constant tenant.");
        }
        for (const std::string& heading : ignored_) {
            if (is_near_miss_of(column, heading)) {
                message = message.empty() ? concat(missing, ", but has ", in_quotes(heading)) : message;
                detail += concat(detail.empty() ? "" : " ", "Column ", in_quotes(heading), " looks like ",
                                 in_quotes(column.name), ", but would be ignored.");
            }
        }
    }
    if (!message.empty()) {
        throw Error(sqlstate::kBadArgument, message, detail,
                    "Import a view that renames such columns, or leaves them out.");
    }
}

std::string_view ImportColumns::required(ImportColumn column) const {
    const std::optional<std::string_view> value = text(column);
    if (!value) {
        throw Error(sqlstate::kNullArgument,
                    concat(kColumnDefinitions[static_cast<size_t>(column)].name, " must not be null"));
    }
    return *value;
}

std::optional<std::string_view> ImportColumns::unless_blank(ImportColumn column) const {
    const std::optional<std::string_view> value = text(column);
    return value && !is_blank(*value) ? value : std::nullopt;
}

Datum ImportColumns::parse(ImportColumn column, std::string_view text) {
    const ColumnDefinition& definition = kColumnDefinitions[static_cast<size_t>(column)];
    return definition.type == TIMESTAMPTZOID ? parse_time(definition.name, text)
                                             : pg::parse_value(definition.type, text);
}

std::optional<Microseconds> ImportColumns::time(ImportColumn column) const {
    const auto given = value<Microseconds>(column);
    if (given && TIMESTAMP_NOT_FINITE(*given)) {
        throw Error(sqlstate::kBadArgument,
                    concat(kColumnDefinitions[static_cast<size_t>(column)].name, " must be finite"));
    }
    return given;
}

}  // namespace tagging
