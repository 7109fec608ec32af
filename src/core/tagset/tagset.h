// A set of tags as it is stored: a version byte, the number of tags, and the tags in identity order.
#pragma once

#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "core/tagset/packed_tag.h"

namespace tagging {

inline constexpr size_t kMaxTagsInSet = 10000;

// Reads a stored set in place.
class TagSet {
  public:
    class Cursor {
      public:
        Cursor(const char* first, size_t count) : next_(first), left_(count + 1) { ++*this; }

        Cursor& operator++() {
            if (--left_ > 0) {
                tag_ = packed::read_tag(next_);
            }
            return *this;
        }
        const packed::Tag& operator*() const { return tag_; }
        const packed::Tag* operator->() const { return &tag_; }
        bool operator==(std::default_sentinel_t) const { return done(); }
        [[nodiscard]] bool done() const { return left_ == 0; }

        // Moves on to the first tag that is not below an identity, and tells whether it is that one.
        bool seek(std::string_view identity) {
            for (; !done(); ++*this) {
                if (const int order = packed::compare_bytes(tag_.identity, identity); order >= 0) {
                    return order == 0;
                }
            }
            return false;
        }

      private:
        const char* next_;
        size_t left_;  // with the current one
        packed::Tag tag_;
    };

    explicit TagSet(std::string_view stored)
        : first_(packed::after_version(stored, "tagset")), size_(packed::read_number(first_)) {}

    [[nodiscard]] size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] Cursor begin() const { return {first_, size_}; }
    [[nodiscard]] static std::default_sentinel_t end() { return {}; }

  private:
    const char* first_;
    size_t size_;
};

// Of several spellings of one tag, the first stays. Throws 54000 soon after the limit is passed.
class TagSetBuilder {
  public:
    // Skips a blank name, and throws as slug_of does for a bad one.
    void add_name(std::string_view name);
    void add_slug(std::string slug);

    // The stored form.
    std::string finish();

  private:
    struct Entry {
        std::string identity;
        std::string slug;
        size_t arrival;
    };

    void sort_and_deduplicate();

    std::vector<Entry> entries_;
    size_t arrivals_ = 0;
};

bool contains(TagSet set, TagSet subset);
bool overlaps(TagSet set, TagSet other);

// Orders sets as the lists of their identities: negative, zero or positive.
int compare(TagSet set, TagSet other);

// These return a stored form. A tag that both sets hold keeps the spelling of the first.
std::string union_of(TagSet set, TagSet other);
std::string intersection_of(TagSet set, TagSet other);
std::string difference_of(TagSet set, TagSet other);

}  // namespace tagging
