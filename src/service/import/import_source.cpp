#include "service/import/import_source.h"

#include <algorithm>

#include "core/names/name.h"
#include "pg/select.h"
#include "service/access/keys.h"
#include "service/write/tag_writes.h"

extern "C" {
#include <datatype/timestamp.h>
}

namespace tagging {
namespace {

// At about 120 bytes a row, this is what a large server can hold.
constexpr size_t kMaxRows = 100'000'000;

enum Field : uint8_t {
    kTenant,
    kItem,
    kTag,
    kName,
    kScope,
    kRestricted,
    kSource,
    kConfidence,
    kState,
    kAddedBy,
    kAddedAt,
    kItemCreatedAt,
    kFieldCount
};

struct FieldDefinition {
    std::string_view name;
    Oid type = TEXTOID;
    std::string_view type_name = "text";
};

constexpr std::array<FieldDefinition, kFieldCount> kFields = {
    {{"tenant"},
     {"item"},
     {"tag"},
     {"name"},
     {"scope"},
     {"restricted", BOOLOID, "bool"},
     {"source"},
     {"confidence", FLOAT8OID, "float8"},
     {"state"},
     {"added_by"},
     {"added_at", TIMESTAMPTZOID, "timestamptz"},
     {"item_created_at", TIMESTAMPTZOID, "timestamptz"}}};

constexpr std::array<std::string_view, 5> kGivenStateNames = {"active", "suggested", "rejected", "hidden",
                                                              "pending"};

// A spreadsheet writes added_at as "Added At", and an ORM as "addedAt".
bool is_heading_of(const FieldDefinition& field, std::string_view heading) {
    for (const char letter : field.name) {
        if (heading.starts_with(letter) ||
            (letter == '_' && (heading.starts_with(' ') || heading.starts_with('-')))) {
            heading.remove_prefix(1);
        } else if (letter != '_') {
            return false;
        }
    }
    return heading.empty();
}

// Which columns a relation has, and their values in the current row.
class Fields {
  public:
    explicit Fields(Oid relation) {
        const std::string name = pg::qualified_name_of(relation);
        std::string list;
        int selected = 0;
        for (const pg::Column& column : pg::columns_of(relation)) {
            const std::string heading = spelling_key_of(column.name);
            const auto* definition = std::ranges::find_if(
                kFields, [&](const FieldDefinition& field) { return is_heading_of(field, heading); });
            if (definition == kFields.end()) {
                continue;
            }
            if (definition == &kFields[kTag] && pg::is_collection_type(column.type)) {
                throw Error(sqlstate::kBadArgument,
                            concat("column ", in_quotes(column.name), " of relation ", name, " holds lists"),
                            "An import takes one tag a row, as text.",
                            "A view can give each tag a row, with unnest or jsonb_array_elements_text.");
            }
            Place& place = places_[definition - kFields.begin()];
            if (place.column >= 0) {
                throw Error(
                    sqlstate::kAmbiguousColumn,
                    concat("relation ", name, " has more than one column ", in_quotes(definition->name)));
            }
            // A staged file has only text. Parsing that here lets one bad value cost one row.
            place = {selected++, pg::is_text_type(column.type)};
            // A real goes by way of its shortest text, so that 0.9 stays 0.9.
            list += concat(list.empty() ? "" : ", ", pg::quoted_identifier(column.name),
                           column.type == FLOAT4OID ? "::pg_catalog.text" : "", "::pg_catalog.",
                           place.is_text ? "text" : definition->type_name);
        }
        for (const Field field : {kTenant, kItem, kTag}) {
            if (!has(field)) {
                throw Error(sqlstate::kBadArgument,
                            concat("relation ", name, " has no column ", in_quotes(kFields[field].name)),
                            "An import needs the columns tenant, item and tag.",
                            "A view can rename columns, or supply a constant tenant.");
            }
        }
        query_ = concat("SELECT ", list, " FROM ", name);
    }

    [[nodiscard]] const std::string& query() const { return query_; }
    void set_row(std::span<const NullableDatum> row) { row_ = row; }

    [[nodiscard]] bool has(Field field) const { return places_[field].column >= 0; }

    [[nodiscard]] std::optional<std::string_view> text(Field field) const {
        return has(field) ? pg::from_datum<std::optional<std::string_view>>(row_[places_[field].column])
                          : std::nullopt;
    }

    [[nodiscard]] std::optional<std::string_view> unless_blank(Field field) const {
        const std::optional<std::string_view> value = text(field);
        return value && !is_blank(*value) ? value : std::nullopt;
    }

    template <typename Value>
    [[nodiscard]] std::optional<Value> value(Field field) const {
        if (!places_[field].is_text) {
            return has(field) ? pg::from_datum<std::optional<Value>>(row_[places_[field].column])
                              : std::nullopt;
        }
        const std::optional<std::string_view> written = unless_blank(field);
        return written ? pg::from_datum<std::optional<Value>>(
                             {pg::parse_value(kFields[field].type, *written), false})
                       : std::nullopt;
    }

    [[nodiscard]] std::optional<Microseconds> time(Field field) const {
        const auto given = value<Microseconds>(field);
        if (given && TIMESTAMP_NOT_FINITE(*given)) {
            throw Error(sqlstate::kBadArgument, concat(kFields[field].name, " must be finite"));
        }
        return given;
    }

  private:
    struct Place {
        int column = -1;
        bool is_text = false;
    };

    std::array<Place, kFieldCount> places_;
    std::string query_;
    std::span<const NullableDatum> row_;
};

std::string_view required(std::optional<std::string_view> value, std::string_view name) {
    if (!value) {
        throw Error(sqlstate::kNullArgument, concat(name, " must not be null"));
    }
    return *value;
}

class SourceReader {
  public:
    SourceReader(Oid relation, ImportReport& report) : fields_(relation), report_(report) {}

    ImportSource read() && {
        pg::select_rows(fields_.query(), [&](std::span<const NullableDatum> values) {
            check_count(++source_.rows_read, kMaxRows, "rows in one import");
            report_.note_read(source_.rows_read);
            fields_.set_row(values);
            try {
                take_row();
            } catch (const Error& error) {
                report_.reject(
                    {source_.rows_read, fields_.text(kTenant), fields_.text(kItem), fields_.text(kTag)},
                    error);
            }
        });
        end_run();
        return std::move(source_);
    }

  private:
    ImportTenant& tenant_named(std::string_view name) {
        if (last_tenant_ == nullptr || !same_text(last_tenant_->first, name)) {
            last_tenant_ = &*source_.tenants.try_emplace(std::string(check_tenant(name))).first;
        }
        return last_tenant_->second;
    }

    void read_tagging(ImportRow& row) const {
        if (const auto source = fields_.unless_blank(kSource)) {
            row.source = parse_word<Source>(*source, kSourceNames, "source");
        }
        const auto confidence = fields_.value<double>(kConfidence);
        check_confidence_for(row.source, confidence);
        row.has_confidence = confidence.has_value();
        row.confidence = confidence.value_or(0);
        if (const auto state = fields_.unless_blank(kState)) {
            row.state = parse_word<GivenState>(*state, kGivenStateNames, "state");
        }
        if ((row.state == GivenState::Suggested || row.state == GivenState::Rejected) &&
            row.source != Source::Model) {
            throw Error(sqlstate::kBadArgument,
                        "only a tag from source \"ml_model\" can be suggested or rejected");
        }
    }

    // Throws for a bad name, before the row has left any other trace.
    uint32_t note_spelling(ImportTenant& tenant, std::string_view tag, Arrival arrival) {
        const std::optional<std::string_view> name = fields_.unless_blank(kName);
        const auto [spelling, is_new] =
            name ? tenant.spellings.intern(concat(tag, std::string_view("\0", 1), *name))
                 : tenant.spellings.intern(tag);
        if (is_new) {
            tenant.first_uses.push_back(kNever);
        }
        if (tenant.first_uses[spelling] == kNever) {
            slug_of(tag);
            slug_of(name.value_or(tag));
        }
        tenant.first_uses[spelling] = std::min(tenant.first_uses[spelling], arrival);
        return spelling;
    }

    // An item's rows mostly come together. Its key is looked up only after them, when the wait for memory is
    // over.
    void note_item(ImportTenant& tenant, std::string_view key, Arrival arrival) {
        if (run_.tenant == &tenant && same_text(run_.key, key)) {
            append(run_.rows, {arrival, arrival.row, arrival.row});
            return;
        }
        end_run();
        run_.tenant = &tenant;
        run_.key = key;
        run_.prepared = tenant.keys.prepare(run_.key);
        run_.rows = {arrival, arrival.row, arrival.row};
    }

    void end_run() {
        if (run_.tenant == nullptr) {
            return;
        }
        if (const auto [number, is_new] = run_.tenant->keys.intern(run_.prepared); is_new) {
            run_.tenant->items.push_back(run_.rows);
        } else {
            append(run_.tenant->items[number], run_.rows);
        }
    }

    void append(ImportItem& item, const ImportItem& more) {
        source_.rows[std::exchange(item.last_read, more.last_read)].next_of_item = more.first_read;
        item.first = std::min(item.first, more.first);
    }

    // Rows that follow each other mostly have the same actor and scope.
    static uint32_t number_of(std::string_view text, Interner& texts, uint32_t likely) {
        return likely < texts.size() && same_text(texts[likely], text) ? likely : texts.intern(text).number;
    }

    [[gnu::flatten]] void take_row() {
        const std::string_view tenant_name = required(fields_.text(kTenant), "tenant");
        const std::string_view key = check_item_key(required(fields_.text(kItem), "item"));
        const std::optional<std::string_view> tag = fields_.unless_blank(kTag);
        const std::string_view scope = check_scope(fields_.text(kScope).value_or(""));
        const Actor actor = check_actor(fields_.text(kAddedBy));
        const auto restricted = fields_.value<bool>(kRestricted);
        const auto created_at = fields_.time(kItemCreatedAt);

        ImportRow row;
        row.number = static_cast<uint32_t>(source_.rows_read);
        row.added_at = fields_.time(kAddedAt).value_or(now_);
        row.states_restricted = restricted.has_value();
        row.restricted = restricted.value_or(false);
        if (tag) {
            read_tagging(row);
        }

        ImportTenant& tenant = tenant_named(tenant_name);
        const auto place = static_cast<uint32_t>(source_.rows.size());
        row.spelling = tag ? note_spelling(tenant, *tag, {row.added_at, place}) : kNone;
        const ImportRow& previous = place > 0 ? source_.rows.back() : row;
        row.actor = actor ? number_of(*actor, tenant.actors, previous.actor) : kNone;
        row.scope = fields_.has(kScope) ? number_of(scope, tenant.scopes, previous.scope) : kNone;
        tenant.moderates =
            tenant.moderates || row.state == GivenState::Hidden || row.state == GivenState::Pending;
        source_.rows.push_back(row);
        note_item(tenant, key, {created_at.value_or(row.added_at), place});
    }

    // The latest rows, which are of one item.
    struct Run {
        ImportTenant* tenant = nullptr;
        std::string key;
        Interner::Prepared prepared;
        ImportItem rows = {};
    };

    Run run_;
    Fields fields_;
    ImportReport& report_;
    ImportSource source_;
    std::pair<const std::string, ImportTenant>* last_tenant_ = nullptr;
    Microseconds now_ = current_time();
};

}  // namespace

ImportSource read_import_source(Oid relation, ImportReport& report) {
    return SourceReader(relation, report).read();
}

}  // namespace tagging
