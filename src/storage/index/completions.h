// The lists through which autocomplete finds a name.
//
// A completion's key is its text, a NUL, a byte of flags, and where its words start. One or two characters
// start too many completions to read, so there are also short lists, in which a name takes two or three
// bytes. Their key is a name's first two characters, a NUL and 0; or a word of at most two characters, a NUL
// and 1.
#pragma once

#include "core/names/completion.h"
#include "storage/index/entries.h"

namespace tagging {

void index_completions(Changes& changes, const Name& name, Sign sign);

struct StoredCompletion : Completion {
    bool is_synonym = false;
    Fragment fragment;

    // Gives the tags that have it, each with a count of names. In a recent change that may be negative.
    void decode_tags(std::vector<Entry>& tags) const {
        tags.clear();
        decode(fragment, tags);
    }
};

StoredCompletion completion_in(const Fragment& fragment);

// For a short list whose key starts with the text.
std::optional<Fit> fit_of_short_list(std::string_view list, std::string_view typed);

}  // namespace tagging
