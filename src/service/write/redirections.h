// Finds the tags that lose a name or a spelling while a vocabulary changes.
#pragma once

#include <map>

#include "storage/tables/vocabulary.h"

namespace tagging {

class Redirections {
  public:
    // Must come before the row is added or dropped.
    void note_name(Vocabulary& vocabulary, const Name& name);
    // For two tags that were one.
    void note_parted(TagId one, TagId other) { parted_.insert(parted_.end(), {one, other}); }

    // The roots whose items may have been given by a spelling that leads elsewhere now. In order.
    [[nodiscard]] std::vector<TagId> roots(Vocabulary& vocabulary) const;

  private:
    // By identity and spelling: the tag that it first led to, or 0.
    std::map<std::string, std::map<std::string, TagId>> former_tags_;
    std::vector<TagId> parted_;
};

}  // namespace tagging
