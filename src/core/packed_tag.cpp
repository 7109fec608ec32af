#include "core/packed_tag.h"

#include "core/error.h"

namespace tagging::packed {

void append_number(size_t number, std::string& out) {
    for (; number >= 0x80; number >>= 7U) {
        out += static_cast<char>(number | 0x80U);
    }
    out += static_cast<char>(number);
}

void refuse_version(std::string_view type) {
    throw Error(sqlstate::kCorrupt, concat("stored ", type, " has an unknown format version"));
}

void append_tag(std::string_view slug, std::string_view identity, std::string& out) {
    size_t hyphens_left = slug.size() - identity.size();
    append_number(identity.size() * 2 + (hyphens_left > 0 ? 1 : 0), out);
    out += identity;
    for (size_t in_slug = 0, offset = 0; hyphens_left > 0; ++in_slug) {
        if (offset < identity.size() && slug[in_slug] == identity[offset]) {
            ++offset;
        } else {
            append_number(offset * 2 + (--hyphens_left > 0 ? 1 : 0), out);
        }
    }
}

std::string Tag::slug() const {
    std::string slug;
    size_t copied = 0;
    for (const char* at = identity.data() + identity.size(); at != stored.data() + stored.size();) {
        const size_t offset = read_number(at) / 2;
        slug += identity.substr(copied, offset - copied);
        slug += '-';
        copied = offset;
    }
    slug += identity.substr(copied);
    return slug;
}

}  // namespace tagging::packed
