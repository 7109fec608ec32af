#include "core/tagset/tagset.h"

#include <algorithm>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/names/name.h"

namespace tagging {
namespace {

void check_size(size_t tags) {
    if (tags > kMaxTagsInSet) {
        throw Error(sqlstate::kPastLimit, "too many tags for a tagset",
                    concat("The limit is ", kMaxTagsInSet, " tags."));
    }
}

std::string header_for(size_t tags) {
    check_size(tags);
    std::string stored(1, packed::kVersion);
    put_varint(stored, tags);
    return stored;
}

struct Keep {
    bool only_first = false;
    bool both = false;
    bool only_second = false;
};

std::string merge(TagSet first, TagSet second, Keep keep) {
    std::string tags;
    size_t count = 0;
    for (TagSet::Cursor left = first.begin(), right = second.begin(); !left.done() || !right.done();) {
        const int order = left.done()    ? 1
                          : right.done() ? -1
                                         : packed::compare_bytes(left->identity, right->identity);
        if (order < 0 ? keep.only_first : order == 0 ? keep.both : keep.only_second) {
            tags += (order <= 0 ? left : right)->stored;
            ++count;
        }
        if (order <= 0) {
            ++left;
        }
        if (order >= 0) {
            ++right;
        }
    }
    return header_for(count) + tags;
}

}  // namespace

void TagSetBuilder::add_name(std::string_view name) {
    if (!is_blank(name)) {
        add_slug(slug_of(name));
    }
}

void TagSetBuilder::add_slug(std::string slug) {
    constexpr size_t kUsualSize = 8;
    entries_.reserve(kUsualSize);
    entries_.push_back({identity_of(slug), std::move(slug), arrivals_++});
    // Repeats do not count against the limit, and must not fill the memory either.
    if (entries_.size() > 2 * kMaxTagsInSet) {
        sort_and_deduplicate();
        check_size(entries_.size());
    }
}

void TagSetBuilder::sort_and_deduplicate() {
    std::ranges::sort(entries_, [](const Entry& left, const Entry& right) {
        const int order = packed::compare_bytes(left.identity, right.identity);
        return order != 0 ? order < 0 : left.arrival < right.arrival;
    });
    const auto same_tag = [](const Entry& left, const Entry& right) {
        return left.identity == right.identity;
    };
    entries_.erase(std::unique(entries_.begin(), entries_.end(), same_tag), entries_.end());
}

std::string TagSetBuilder::finish() {
    sort_and_deduplicate();
    std::string stored = header_for(entries_.size());
    for (const Entry& entry : entries_) {
        packed::append_tag(entry.slug, entry.identity, stored);
    }
    return stored;
}

bool contains(TagSet set, TagSet subset) {
    if (subset.size() > set.size()) {
        return false;
    }
    TagSet::Cursor cursor = set.begin();
    for (const packed::Tag& tag : subset) {
        if (!cursor.seek(tag.identity)) {
            return false;
        }
    }
    return true;
}

bool overlaps(TagSet set, TagSet other) {
    TagSet::Cursor cursor = set.begin();
    for (TagSet::Cursor tag = other.begin(); !tag.done() && !cursor.done(); ++tag) {
        if (cursor.seek(tag->identity)) {
            return true;
        }
    }
    return false;
}

int compare(TagSet set, TagSet other) {
    TagSet::Cursor left = set.begin();
    TagSet::Cursor right = other.begin();
    for (; !left.done() && !right.done(); ++left, ++right) {
        if (const int order = packed::compare_bytes(left->identity, right->identity); order != 0) {
            return order;
        }
    }
    return static_cast<int>(right.done()) - static_cast<int>(left.done());
}

std::string union_of(TagSet set, TagSet other) {
    return merge(set, other, {.only_first = true, .both = true, .only_second = true});
}

std::string intersection_of(TagSet set, TagSet other) {
    return merge(set, other, {.both = true});
}

std::string difference_of(TagSet set, TagSet other) {
    return merge(set, other, {.only_first = true});
}

}  // namespace tagging
