#include "core/tagset/packed_tag.h"

#include "core/base/bytes.h"
#include "core/base/error.h"

namespace tagging::packed {

void refuse_version(std::string_view type) {
    throw Error(sqlstate::kCorrupt, concat("stored ", type, " has an unknown format version"));
}

void append_tag(std::string_view slug, std::string_view identity, std::string& out) {
    size_t hyphens_left = slug.size() - identity.size();
    put_varint(out, identity.size() * 2 + (hyphens_left > 0 ? 1 : 0));
    out += identity;
    for (size_t in_slug = 0, offset = 0; hyphens_left > 0; ++in_slug) {
        if (offset < identity.size() && slug[in_slug] == identity[offset]) {
            ++offset;
        } else {
            put_varint(out, offset * 2 + (--hyphens_left > 0 ? 1 : 0));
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
