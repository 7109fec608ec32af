#include "service/write/redirections.h"

#include "core/base/sorting.h"

namespace tagging {

// Any spelling resolves as one of these does: a row's own, that one's slug, or one that nothing pins.
void Redirections::note_name(Vocabulary& vocabulary, const Name& name) {
    std::map<std::string, TagId>& former = former_tags_[name.identity];
    for (const std::string& spelling :
         {name.spelling, try_slug_of(name.spelling).value_or(""), std::string()}) {
        if (!former.contains(spelling)) {
            const TagHead* root = vocabulary.find(name.identity, spelling);
            former[spelling] = root != nullptr ? root->id : 0;
        }
    }
}

std::vector<TagId> Redirections::roots(Vocabulary& vocabulary) const {
    std::vector<TagId> roots;
    for (const TagId tag : parted_) {
        roots.push_back(vocabulary.root_of(tag).id);
    }
    for (const auto& [identity, former] : former_tags_) {
        pg::check_for_interrupts();
        for (const auto& [spelling, tag] : former) {
            if (tag != 0 && vocabulary.find(identity, spelling) != &vocabulary.root_of(tag)) {
                roots.push_back(vocabulary.root_of(tag).id);
            }
        }
    }
    sort_unique(roots);
    return roots;
}

}  // namespace tagging
