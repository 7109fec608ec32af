#include "service/tracking/name_changes.h"

#include <algorithm>

#include "core/base/sorting.h"
#include "service/read/taggings.h"
#include "service/tracking/row_editor.h"
#include "service/write/sweeps.h"

namespace tagging {
namespace {

// A tagging does not remember every name that gave it, so only the row can tell what its item should have.
class RowRetagger {
  public:
    RowRetagger(const Mapping& mapping, Writer& writer, std::span<const TagId> roots)
        : mapping_(mapping), writer_(writer), roots_(roots) {}

    void run() {
        std::vector<ItemNumber> stale;
        for (const ItemNumber number :
             find_items(writer_, [&](Reader& reader) { return candidates(reader); })) {
            pg::check_for_interrupts();
            if (const Item item = writer_.tables().items.item(number); read_row(item.key) && !agrees(item)) {
                stale.push_back(number);
            }
        }
        sweep_items(writer_, stale, {}, [&](ItemEdit& edit) {
            if (read_row(edit.item().key)) {
                editor_.set_tags(tags_, edit, time_given(edit));
                put_in_order_of(tags_, edit);
            }
        });
        rows_.close();
        scratch_.close();
    }

  private:
    ItemSet candidates(Reader& reader) const {
        std::vector<TagId> members;
        for (const TagId root : roots_) {
            std::ranges::copy(reader.vocabulary.members_of(root), std::back_inserter(members));
        }
        const std::string& type = mapping_.item_type;
        return intersection_of({items_with_taggings_of(reader, members),
                                reader.index.fields().items_with_any(kItemTypeField, {&type, 1})});
    }

    // Fills tags_, and creates those that are missing. Returns false if the item has no row.
    bool read_row(std::string_view item) {
        std::vector<std::string> names;
        const std::vector<RowPlace> places = rows_.find(writer_.tenant().name, item);
        const auto read_names = [&](const TableRow& row) {
            scratch_.run([&] {
                refusals_.attempt(item, [&] {
                    const std::vector<std::string_view> found = tag_names_in(mapping_, row);
                    names.assign(found.begin(), found.end());
                });
            });
        };
        if (places.empty() || !rows_.fetch(places.front(), read_names)) {
            return false;
        }
        tags_.clear();
        for (std::string& name : names) {
            const auto [known, is_new] = root_by_name_.try_emplace(std::move(name));
            if (auto& entry = *known; is_new) {
                refusals_.attempt(item, [&] { entry.second = &root_for(TypedName(entry.first)); });
            }
            if (known->second != nullptr) {
                tags_.push_back({known->second, known->first});
            }
        }
        return true;
    }

    // A replica has left out the names that the rules refuse. Any other row had them accepted.
    const TagHead& root_for(const TypedName& name) {
        const TagHead* root = writer_.vocabulary().find(name);
        if (root == nullptr || mapping_.replica) {
            writer_.policy().check_name(name, root);
        }
        return root != nullptr ? *root : writer_.find_or_create_tag(name, {}).tag;
    }

    bool agrees(const Item& item) {
        std::vector<TagId> in_item;
        for (const Tagging& tagging : item.taggings()) {
            if (tagging.source == Source::User) {
                in_item.push_back(writer_.vocabulary().root_of(tagging.tag).id);
            }
        }
        std::vector<TagId> in_row;
        std::ranges::transform(tags_, std::back_inserter(in_row), [](ColumnTag tag) { return tag.root->id; });
        sort_unique(in_item);
        sort_unique(in_row);
        return in_item == in_row;
    }

    // The new taggings keep the date of the old one, or else their tags would trend.
    std::optional<Microseconds> time_given(const ItemEdit& edit) {
        const auto old = std::ranges::find_if(edit.taggings(), [&](const Tagging& tagging) {
            return tagging.source == Source::User &&
                   std::ranges::binary_search(roots_, writer_.vocabulary().root_of(tagging.tag).id);
        });
        return old != edit.taggings().end() ? std::optional(old->added_at) : std::nullopt;
    }

    const Mapping& mapping_;
    Writer& writer_;
    std::span<const TagId> roots_;
    Refusals refusals_{mapping_};
    RowEditor editor_{mapping_, refusals_, writer_, {}};
    TableRows rows_{mapping_, TableRows::Sight::Latest};
    pg::Scratch scratch_;
    std::unordered_map<std::string, const TagHead*> root_by_name_;  // null for one that is refused
    std::vector<ColumnTag> tags_;                                   // of the row at hand
};

}  // namespace

Hold hold_to_redirect(std::string_view tenant, Hold otherwise) {
    return tables_with_tags_of(tenant).empty() ? otherwise : Hold::Sweep;
}

void follow_name_changes(Writer& writer) {
    const std::vector<TagId> roots = writer.redirections().roots(writer.vocabulary());
    if (roots.empty()) {
        return;
    }
    for (const SharedMapping& mapping : tables_with_tags_of(writer.tenant().name)) {
        // An open write may have found its tags by the old names.
        writer.hold_alone();
        writer.speak_for_tracked_tables();
        RowRetagger(*mapping, writer, roots).run();
    }
}

}  // namespace tagging
