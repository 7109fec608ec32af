#include "service/read/tags_of.h"

namespace tagging {

void for_each_seen_item(Visibility& visibility, const pg::Texts& keys,
                        const std::function<void(const Item&)>& visit) {
    Reader& reader = visibility.reader();
    std::vector<std::optional<Item>> found = reader.items.find_each(keys);
    std::vector<const ItemSummary*> heads;
    heads.reserve(found.size());
    for (const std::optional<Item>& item : found) {
        if (item && visibility.reaches(*item)) {
            heads.push_back(&*item);
        }
    }
    const std::vector<bool> permitted = visibility.permitted(heads);
    std::vector<const Item*> seen;
    seen.reserve(heads.size());
    for (size_t i = 0; i < heads.size(); ++i) {
        if (permitted[i]) {
            seen.push_back(static_cast<const Item*>(heads[i]));
        }
    }
    reader.vocabulary.expect_tags_of(seen);
    for (const Item* item : seen) {
        pg::check_for_interrupts();
        visit(*item);
    }
}

}  // namespace tagging
