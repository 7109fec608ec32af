// The lists that make up a tenant's posting index, and the keys that name them.
//
// No key is a prefix of another, so a key followed by an entry sorts as the pair does.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/error.h"

namespace tagging {

using TagId = int32_t;
using ItemNumber = int32_t;
using FieldId = uint8_t;
using Microseconds = int64_t;  // since 2000, as the server counts

inline constexpr TagId kAnyTag = 0;

[[noreturn]] void fail_on_corrupt_index();

struct Entry {
    int64_t major = 0;
    int64_t minor = 0;

    auto operator<=>(const Entry&) const = default;
};

inline constexpr Entry kFirstEntry{std::numeric_limits<int64_t>::min(), std::numeric_limits<int64_t>::min()};
inline constexpr Entry kLastEntry{std::numeric_limits<int64_t>::max(), std::numeric_limits<int64_t>::max()};

// How a change combines with a list. Each way commutes, so changes can be applied in any order.
enum class Shape : uint8_t {
    Numbers,  // a set of majors; a change flips one in or out
    Pairs,    // a set of entries; likewise
    Carried,  // pairs of an item and a tag, stored so that they can be read in place
    Counts,   // a count in minor for each major; a change adds to it
    Texts,    // a text for each number, eight bytes to an entry; a change flips bits of it
};

// A key's first byte, which is stored. Lists that are read together are neighbours, and so share blocks.
enum class ListKind : uint8_t {
    Tag = 1,          // items that carry a tag
    Scope,            // items in a scope, or in none
    All,              // every item
    Restricted,       // restricted items
    Concealed,        // tags that are hidden or pending
    Merged,           // (tag, target) of the merges in force
    Listed,           // tags that are seen even when unused
    Usage,            // unrestricted items by tag
    ScopeUsage,       // the same within a scope
    Name,             // the tag that a name leads to
    TagRecord,        // slugs, names and states of tags
    Completion,       // names by tag that have a completion
    ShortCompletion,  // the same by its first two characters
    ItemRecord,       // keys and scopes of items
    Forward,          // the tags on one chunk of items
    FieldSet,         // items on which a field is set
    FieldText,        // items whose field is a text, or has a word
    FieldColumn,      // (item, value) of a numeric field, in one chunk of items
    FieldOrder,       // (value, item) of a numeric field
    Backdated,        // items whose created_at may be out of the order of their numbers
    Suggested,        // items on which any tag is suggested
    Dormant,          // items on which a tag is suggested or was rejected
    Actor,            // items that an actor, or another with the same hash, has tagged
    Machine,          // (confidence, item) where only models gave a tag; for kAnyTag, gave any
    Timeline,         // (time, item) of a tag's taggings
    Activity,         // (time, item) of all active taggings
    DormantActivity,  // the same of those that are suggested or were rejected
    Untagged,         // items with no active tagging
    Implication,      // (tag, implied) or (implied, tag), for a range of first tags
    Irregular,        // items with a tagging that is not active, or with two of one tag
};

inline ListKind kind_of(std::string_view list) {
    return static_cast<ListKind>(list.front());
}

// Some kinds of list, a bit for each.
using ListKinds = uint32_t;

inline ListKinds bit_for(ListKind kind) {
    return 1U << (static_cast<unsigned>(kind) & 31);
}

inline Shape shape_of(std::string_view list) {
    switch (kind_of(list)) {
        case ListKind::Merged:
        case ListKind::Implication:
        case ListKind::FieldColumn:
        case ListKind::FieldOrder:
        case ListKind::Machine:
        case ListKind::Timeline:
        case ListKind::Activity:
        case ListKind::DormantActivity:
            return Shape::Pairs;
        case ListKind::Forward:
            return Shape::Carried;
        case ListKind::Usage:
        case ListKind::ScopeUsage:
        case ListKind::Completion:
        case ListKind::ShortCompletion:
            return Shape::Counts;
        case ListKind::TagRecord:
        case ListKind::ItemRecord:
            return Shape::Texts;
        default:
            return Shape::Numbers;
    }
}

// These lists are found by the start of their keys, and the others only by the whole key.
inline bool is_found_by_prefix(ListKind kind) {
    return kind == ListKind::Name || kind == ListKind::FieldText || kind == ListKind::Completion ||
           kind == ListKind::ShortCompletion;
}

inline std::string list_key(ListKind kind) {
    return {static_cast<char>(kind)};
}

inline std::string list_key(ListKind kind, int32_t number) {
    std::string key = list_key(kind);
    put_big_endian(key, static_cast<uint32_t>(number));
    return key;
}

inline std::string list_key(ListKind kind, std::string_view text) {
    std::string key = list_key(kind);
    key.append(text).push_back('\0');
    return key;
}

inline int32_t number_in(std::string_view list) {
    return static_cast<int32_t>(big_endian_at<uint32_t>(list, 1));
}

inline std::string_view text_in(std::string_view list) {
    return list.substr(1, list.find('\0', 1) - 1);
}

// By stable_hash, so that the index never holds the name of someone who asks to be forgotten.
inline std::string actor_list(uint64_t hash) {
    std::string key = list_key(ListKind::Actor);
    put_big_endian(key, hash);
    return key;
}

inline constexpr int32_t kTagsPerImplicationList = 256;

inline int32_t column_number(FieldId field, int32_t chunk) {
    return field << 16 | chunk;
}

// With a NUL after it, this is the key of a text's list.
inline std::string text_list_start(FieldId field, std::string_view text) {
    return list_key(ListKind::FieldText).append(1, static_cast<char>(field)).append(text);
}

}  // namespace tagging
