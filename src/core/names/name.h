// Tag names: from what a person typed to the slug that is shown and the identity that decides equality.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tagging {

inline constexpr size_t kMaxSlugCharacters = 255;
inline constexpr size_t kMaxTypedNameBytes = 4096;

// The slug of a name. Throws 22P02 for a bad name and 22001 for a long one.
std::string slug_of(std::string_view name);

// The same, with no value where slug_of would throw.
std::optional<std::string> try_slug_of(std::string_view name);

// The slug without its hyphens, except those between digits, a minus sign, and those of a name that is
// punctuation alone.
std::string identity_of(std::string_view slug);

// True for a slug or an identity such as `a-`.
bool has_final_minus(std::string_view slug);

// True for a row in which 0.1.0 stored a spelling such as `A-` under the identity `a`. It serves both.
bool has_gained_minus(std::string_view stored_identity, std::string_view spelling);

// Orders two slugs by the bytes of their identities, without allocating: negative, zero or positive.
int compare_identities(std::string_view slug, std::string_view other);

// A typed prefix in the form of a slug, except that `3.` keeps its dot and `art/` ends in a hyphen. Throws
// as slug_of does.
std::string prefix_slug_of(std::string_view prefix);

// Which tags a prefix such as `react`, `priority:`, `art/` or `env.` stands for. The default matches every
// tag.
struct Prefix {
    std::string identity;      // what their identities start with
    bool whole_words = false;  // it ends in a hyphen or its like, so another word must start right after it
    bool final_dot = false;    // it ends in a dot, so a dot or another word must come right after it

    // A blank text gives the default. Throws as slug_of does.
    static Prefix of_typed(std::string_view typed);
    // From the result of prefix_slug_of, for tags that are known only by their slugs.
    static Prefix of_slug(std::string_view prefix_slug);

    // A slug loses the dot of `env.prod`, so only the name can tell that tag from `envoy`.
    [[nodiscard]] bool matches(std::string_view slug, std::string_view name) const;

    // If false, it matches every tag whose identity starts so.
    [[nodiscard]] bool needs_word_end() const { return whole_words || final_dot; }
    // A colon counts too.
    [[nodiscard]] bool ends_in_separator() const { return needs_word_end() || identity.ends_with(':'); }

    auto operator<=>(const Prefix&) const = default;
};

// True when a name has nothing visible. Lists skip such entries.
bool is_blank(std::string_view name);

// The name as it is shown: without the white space and invisible characters around it.
std::string_view trim_name(std::string_view name);

// A name as someone typed it. The constructor throws as slug_of does.
struct TypedName {
    explicit TypedName(std::string_view name)
        : spelling(trim_name(name)), slug(slug_of(name)), identity(identity_of(slug)) {}

    std::string_view spelling;  // trimmed
    std::string slug;
    std::string identity;
};

// A trimmed spelling in one letter case and width, punctuation kept. Pinned spellings match by this.
std::string spelling_key_of(std::string_view name);

// True when two names have the same spelling_key_of.
bool is_same_spelling(std::string_view name, std::string_view other);

// The same as slug_of, but it refuses no text.
std::string lenient_slug_of(std::string_view text);

}  // namespace tagging
