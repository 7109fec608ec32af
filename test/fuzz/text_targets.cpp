// What users send: names, queries and lists, as text and in the binary protocol.
#include <unicode/ustring.h>

#include <set>

#include "core/base/utf8.h"
#include "core/names/name.h"
#include "core/names/search_text.h"
#include "core/tagset/tag_list.h"
#include "core/tagset/tagquery.h"
#include "listed_vocabulary.h"
#include "targets.h"

namespace tagging::fuzz {
namespace {

using Identities = std::set<std::string>;

// The server hands over nothing else as text, and must be handed nothing else.
bool is_text(std::string_view bytes) {
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(nullptr, 0, nullptr, bytes.empty() ? "" : bytes.data(), static_cast<int32_t>(bytes.size()),
                  &status);
    return status != U_INVALID_CHAR_FOUND && bytes.find('\0') == std::string_view::npos;
}

template <typename Read>
auto unless_bad(std::string_view input, Read read) {
    return unless_refused({sqlstate::kBadText, sqlstate::kTooLong, sqlstate::kPastLimit}, [&] {
        try {
            return read(input);
        } catch (const Error& error) {
            require(!is_text(input) || is_text(error.message + error.detail), "a message is text");
            throw;
        }
    });
}

// Two inputs in one: the first line, and the rest.
std::pair<std::string_view, std::string_view> split(std::string_view input) {
    const size_t end = std::min(input.find('\n'), input.size());
    return {input.substr(0, end), input.substr(std::min(end + 1, input.size()))};
}

std::string read_set(std::string_view text) {
    TagSetBuilder builder;
    read_tag_list(text, [&](std::string_view name) { builder.add_name(name); });
    return builder.finish();
}

std::string read_query(std::string_view text) {
    return pack_query(parse_query(text));
}

std::string write_set(std::string_view stored) {
    return format_tag_list(TagSet(stored));
}

std::string write_query(std::string_view stored) {
    return format_query(TagQuery(stored).unpack());
}

Identities identities_in(std::string_view stored) {
    Identities identities;
    for (const packed::Tag& tag : TagSet(stored)) {
        require(identities.empty() || *identities.rbegin() < tag.identity, "a set is in order");
        identities.emplace(tag.identity);
    }
    return identities;
}

std::optional<std::string> checked_slug_of(std::string_view name) {
    std::optional<std::string> slug = unless_bad(name, slug_of);
    require(slug == try_slug_of(name), "try_slug_of agrees with slug_of");
    require(is_text(spelling_key_of(name)), "a spelling's key is text");
    const SearchText search = SearchText::of_name(name);
    require(is_text(search.text) && search.text == SearchText::of_typed(name).text, "a name finds itself");
    require(is_text(unless_bad(name, prefix_slug_of).value_or("")), "a prefix is text");
    if (slug) {
        require(!is_blank(name) && !identity_of(*slug).empty(), "a name has something visible");
        require(is_text(*slug) && character_count(*slug) <= kMaxSlugCharacters, "a slug is short text");
        require(try_slug_of(*slug) == slug, "a slug is its own slug");
        require(try_slug_of(trim_name(name)) == slug, "the name that is shown has the same slug");
    }
    return slug;
}

bool same_query(const Query& left, const Query& right) {
    return left.kind == right.kind && left.slug == right.slug && left.identity == right.identity &&
           std::ranges::equal(left.children, right.children, same_query);
}

// Each of a set's tags, as its identity and as the part of that before each hyphen of its slug.
struct Tags {
    Identities identities;
    Identities leading_words;
};

Tags tags_in(std::string_view stored) {
    Tags tags{identities_in(stored), {}};
    for (const packed::Tag& tag : TagSet(stored)) {
        const std::string slug = tag.slug();
        for (size_t in_slug = 0, offset = 0; in_slug < slug.size(); ++in_slug) {
            if (slug[in_slug] == '-') {
                tags.leading_words.emplace(tag.identity.substr(0, offset));
            }
            offset += slug[in_slug] == tag.identity[offset] ? 1 : 0;
        }
    }
    return tags;
}

bool holds(const Query& query, const Tags& tags) {
    const auto child_holds = [&](const Query& child) { return holds(child, tags); };
    switch (query.kind) {
        case Query::Kind::Name:
            return tags.identities.contains(query.identity);
        case Query::Kind::Prefix:
            if (query.slug.ends_with('-') && !query.identity.ends_with('-')) {
                return tags.leading_words.contains(query.identity);
            }
            return std::ranges::any_of(tags.identities,
                                       [&](const auto& tag) { return tag.starts_with(query.identity); });
        case Query::Kind::Not:
            return std::ranges::none_of(query.children, child_holds);
        case Query::Kind::Or:
            return std::ranges::any_of(query.children, child_holds);
        default:
            return std::ranges::all_of(query.children, child_holds);
    }
}

}  // namespace

// Two names.
void fuzz_name(std::string_view input) {
    if (!is_text(input)) {
        return;
    }
    const auto [first, second] = split(input);
    const std::optional<std::string> slug = checked_slug_of(first);
    const std::optional<std::string> other = checked_slug_of(second);
    if (slug && other) {
        require((compare_identities(*slug, *other) <=> 0) == (identity_of(*slug) <=> identity_of(*other)),
                "slugs sort as their identities do");
    }
}

// A query, and a list to match it with.
void fuzz_query(std::string_view input) {
    if (!is_text(input)) {
        return;
    }
    const auto [text, list] = split(input);
    const Query built = query_of_names({{text}}, std::nullopt, {{list}});
    require(same_query(parse_query(format_query(built)), built), "typed names stay names");

    const std::optional<Query> query = unless_bad(text, parse_query);
    if (!query) {
        return;
    }
    require(same_query(parse_query(format_query(*query)), *query), "a query reads back");
    const std::string stored = pack_query(*query);
    require(read_query(write_query(stored)) == stored, "a stored query survives a dump");
    require(TagQuery(stored).matches_empty_set() == holds(*query, {}), "the empty set is matched rightly");
    if (const std::optional<std::string> set = unless_bad(list, read_set)) {
        require(TagQuery(stored).matches(TagSet(*set)) == holds(*query, tags_in(*set)),
                "a set is matched rightly");
    }
}

// The names of tags, one a line, then an empty line and the text of a search box.
void fuzz_search_box(std::string_view input) {
    if (!is_text(input) || input.size() > kMaxSearchBoxBytes) {
        return;
    }
    ListedVocabulary vocabulary;
    std::string_view name;
    std::string_view typed = input;
    for (std::tie(name, typed) = split(typed); !name.empty(); std::tie(name, typed) = split(typed)) {
        if (try_slug_of(name)) {
            vocabulary.add(name);
        }
    }
    for (const std::string_view text : {typed, input}) {
        const std::string query = query_of_search_box(text, vocabulary);
        require(is_text(query) && unless_bad(query, read_query).has_value(), "a search box gives a query");
        ListedVocabulary unpruned = vocabulary;
        unpruned.prunes = false;
        require(query_of_search_box(text, unpruned) == query, "names that are not seen change nothing");
        require(!is_blank(text) || query == "*", "a blank search box matches everything");
    }
}

// Two lists.
void fuzz_list(std::string_view input) {
    if (!is_text(input)) {
        return;
    }
    const auto [first, second] = split(input);
    const std::optional<std::string> left = unless_bad(first, read_set);
    const std::optional<std::string> right = unless_bad(second, read_set);
    require(!left || read_set(write_set(*left)) == left, "a set survives a dump");
    if (!left || !right) {
        return;
    }
    Identities either = identities_in(*right);
    Identities both;
    Identities only_left;
    for (const std::string& identity : identities_in(*left)) {
        (either.insert(identity).second ? only_left : both).insert(identity);
    }
    const TagSet set(*left);
    const TagSet other(*right);
    require(identities_in(union_of(set, other)) == either, "union");
    require(identities_in(intersection_of(set, other)) == both, "intersection");
    require(identities_in(difference_of(set, other)) == only_left, "difference");
    require(contains(other, set) == only_left.empty(), "containment");
    require(overlaps(set, other) == !both.empty(), "overlap");
    require((compare(set, other) <=> 0) == (identities_in(*left) <=> identities_in(*right)), "order");
}

// The payload of a binary value, read as each type. The server refuses one that is not text, but the
// parsers must not rely on that to stay in bounds.
void fuzz_binary(std::string_view input) {
    const auto receive_and_send = [&](auto receive, auto send) {
        if (const std::optional<std::string> stored = unless_bad(input, receive)) {
            const std::string sent = send(*stored);
            require(!is_text(input) || (is_text(sent) && receive(sent) == stored),
                    "what is sent is received");
        }
    };
    receive_and_send(slug_of, [](const std::string& slug) { return slug; });
    receive_and_send(read_set, write_set);
    receive_and_send(read_query, write_query);
}

}  // namespace tagging::fuzz
