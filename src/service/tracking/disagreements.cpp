#include "service/tracking/disagreements.h"

#include <algorithm>
#include <map>

#include "service/fields/definitions.h"
#include "service/tracking/pairing.h"

namespace tagging {
namespace {

// Tries on each item what the triggers would do to it, and saves nothing.
class RowComparer {
  public:
    RowComparer(const Mapping& mapping, pg::Store& store, const Tenant& tenant)
        : mapping_(mapping),
          writer_(store, HeldTenant{tenant}),
          editor_(mapping, refusals_, writer_, own_fields()) {
        writer_.speak_for_tracked_tables();
    }

    bool agrees(const TableRow& row, std::string_view key) {
        std::optional<Item> item = writer_.tables().items.find(key);
        ItemEdit edit(writer_, item ? std::move(*item) : blank_item(writer_.tenant().id, key), {});
        try {
            if (!editor_.place(row, kAllColumns, edit) || edit.is_new()) {
                return !edit.has_changes();
            }
            editor_.set_values(row, kAllColumns, edit);
            return (!mapping_.has(kTagsColumn) || set_tags(row, edit)) && !edit.has_changes();
        } catch (const Error& error) {
            if (!is_fault_of_input(error)) {
                throw;
            }
            return false;
        }
    }

  private:
    // A field that the tenant lacks gets an id that no item has a value for.
    std::vector<Field> own_fields() {
        const std::vector<Field> own = unpack_fields(writer_.tenant().packed_fields);
        std::vector<Field> fields;
        for (size_t column = kFirstFieldColumn; column < mapping_.columns.size(); ++column) {
            Field& field =
                fields.emplace_back(Field{static_cast<FieldId>(kFirstDefinedField + kMaxFields + column),
                                          field_type_of(mapping_, column), mapping_.columns[column].field});
            const auto found = std::ranges::find(own, field.name, &Field::name);
            field.id = found != own.end() && found->type == field.type ? found->id : field.id;
        }
        return fields;
    }

    // Returns false if a tag would have to be created.
    bool set_tags(const TableRow& row, ItemEdit& edit) {
        std::vector<std::string> names;
        bool is_readable = true;
        scratch_.run([&] {
            try {
                const std::vector<std::string_view> found = tag_names_in(mapping_, row);
                names.assign(found.begin(), found.end());
            } catch (const Error&) {
                is_readable = false;
            }
        });
        if (!is_readable && !mapping_.replica) {
            return false;
        }
        std::vector<ColumnTag> tags;
        for (const std::string_view name : names) {
            const auto [known, is_new] = roots_.try_emplace(std::string(name));
            if (is_new) {
                known->second = root_of(name);
            }
            if (!known->second) {
                return false;
            }
            if (*known->second != nullptr) {
                tags.push_back({*known->second, name});
            }
        }
        editor_.set_tags(tags, edit);
        return true;
    }

    // Null for a name that a replica skips, and none for one whose tag is missing.
    std::optional<const TagHead*> root_of(std::string_view spelling) {
        const TagHead* root = nullptr;
        const bool is_skipped = !refusals_.attempt({}, [&] {
            const TypedName name(spelling);
            root = writer_.vocabulary().find(name);
            if (root == nullptr) {
                writer_.policy().check_name(name, root);
                writer_.policy().check_new_tag(name);
            }
        });
        return root != nullptr || is_skipped ? std::optional(root) : std::nullopt;
    }

    const Mapping& mapping_;
    Refusals refusals_{mapping_, false};
    Writer writer_;
    RowEditor editor_;
    pg::Scratch scratch_;
    std::unordered_map<std::string, std::optional<const TagHead*>> roots_;
};

// Returns what is wrong, as the middle of a sentence about an item and a table; or nothing.
std::string_view problem_with(const Pairing::Pair& pair, TableRows& rows, RowComparer* comparer) {
    if (pair.rows.size() != 1) {
        return pair.rows.empty() ? "has no row in" : "has more than one row in";
    }
    bool agrees = false;
    if (comparer != nullptr) {
        rows.fetch(pair.rows.front(),
                   [&](const TableRow& row) { agrees = comparer->agrees(row, pair.item); });
    }
    return agrees ? "" : pair.has_item ? "differs from its row in" : "is missing, though it has a row in";
}

void compare_table(const Mapping& mapping, std::optional<std::string_view> only,
                   const std::function<void(std::string_view, const std::string&)>& report) {
    constexpr int64_t kMaxListed = 10;
    TableRows rows(mapping, TableRows::Sight::ActiveSnapshot);
    Pairing pairing;
    std::map<std::string, int64_t> nameless_by_tenant;
    rows.scan(mapping.table, [&](const TableRow& row) {
        const std::optional<std::string> tenant = mapping.tenant ? mapping.tenant : row.text(kTenantColumn);
        if (!tenant || only.value_or(*tenant) != *tenant || tenant->size() > kMaxKeyBytes) {
            return;
        }
        if (const std::optional<ItemName> name = row.name(); name && name->item.size() <= kMaxItemKeyBytes) {
            pairing.add_row(*name, row.place());
        } else if (!mapping.replica) {
            ++nameless_by_tenant[*tenant];
        }
    });
    for (const auto& [tenant, count] : nameless_by_tenant) {
        if (has_right(Right::Inspect, tenant)) {
            report(tenant, concat(mapping.describe(), " has ", count, count > 1 ? " rows" : " row",
                                  " with a key that no item can have"));
        }
    }
    pg::Store items(pg::Access::Read);
    pairing.add_items(items, mapping, only);
    items.close();
    pairing.for_each_tenant([&](const std::string& name, const Pairing::Next& next) {
        const bool inspects = has_right(Right::Inspect, name);
        pg::Store store(pg::Access::Read);
        std::optional<RowComparer> comparer;
        if (const std::optional<Tenant> tenant = find_tenant(store, name)) {
            comparer.emplace(mapping, store, *tenant);
        }
        int64_t count = 0;
        while (const Pairing::Pair* pair = next()) {
            const std::string_view problem =
                inspects ? problem_with(*pair, rows, comparer ? &*comparer : nullptr) : "";
            if (!problem.empty() && ++count <= kMaxListed) {
                report(name, concat("item ", in_quotes(pair->item), " ", problem, " ", mapping.describe()));
            }
        }
        if (count > kMaxListed) {
            report(name, concat(count - kMaxListed, " more items disagree with ", mapping.describe()));
        }
        store.close();
    });
    rows.close();
}

}  // namespace

void find_disagreements(std::optional<std::string_view> only,
                        const std::function<void(std::string_view, const std::string&)>& report) {
    const auto tables = tracked_tables();
    for (const SharedMapping& mapping : *tables) {
        if ((!only || mapping->reaches(*only)) &&
            (!mapping->tenant || has_right(Right::Inspect, *mapping->tenant))) {
            compare_table(*mapping, only, report);
        }
    }
}

}  // namespace tagging
