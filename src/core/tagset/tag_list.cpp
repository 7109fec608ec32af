#include "core/tagset/tag_list.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/utf8.h"
#include "core/names/case_folding.h"
#include "core/names/characters.h"
#include "core/names/name.h"

namespace tagging {
namespace {

using TakeName = std::function<void(std::string_view)>;

bool reads_as_null(std::string_view element) {
    return std::ranges::equal(element, std::string_view("null"), {}, ascii_lower);
}

// The server's syntax for an array of one dimension, which is how drivers send a list.
class ArrayReader {
  public:
    ArrayReader(std::string_view text, size_t after_brace) : text_(text), at_(after_brace) {}

    void read(const TakeName& take_name) {
        do {
            at_ = skip_space(text_, at_);
            take_name(accept('"') ? read_quoted() : read_bare());
            at_ = skip_space(text_, at_);
        } while (accept(','));
        if (!accept('}')) {
            fail(at_ == text_.size() ? "The closing brace is missing."
                                     : "Expected a comma or the closing brace.");
        }
        at_ = skip_space(text_, at_);
        if (at_ != text_.size()) {
            fail("Text follows the closing brace.");
        }
    }

  private:
    std::string_view read_quoted() {
        read_until([](char c) { return c == '"'; });
        if (!accept('"')) {
            fail("A quoted name is not closed.");
        }
        return name_;
    }

    std::string_view read_bare() {
        const size_t start = at_;
        read_until([](char c) { return c == ',' || c == '}' || c == '{' || c == '"'; });
        return reads_as_null(trim_name(text_.substr(start, at_ - start))) ? std::string_view() : name_;
    }

    template <typename Ends>
    void read_until(Ends ends) {
        name_.clear();
        for (; at_ < text_.size() && !ends(text_[at_]); ++at_) {
            if (text_[at_] == '\\' && at_ + 1 < text_.size()) {
                ++at_;
            }
            name_ += text_[at_];
        }
    }

    bool accept(char c) {
        const bool found = at_ < text_.size() && text_[at_] == c;
        at_ += found ? 1 : 0;
        return found;
    }

    [[noreturn]] void fail(std::string detail) const {
        throw Error(sqlstate::kBadText,
                    concat("syntax error at position ", character_count(text_.substr(0, at_)) + 1,
                           " of tagset ", in_quotes(text_)),
                    std::move(detail));
    }

    std::string_view text_;
    size_t at_;
    std::string name_;
};

bool ends_entry(Character character) {
    return character.bytes == 0 || is_comma(character.code);
}

// Where the quote is that closes an entry which is quoted as a whole. Any other quote belongs to a name.
size_t closing_quote(std::string_view text, size_t start) {
    const size_t quote =
        text.substr(start).starts_with('"') ? text.find('"', start + 1) : std::string_view::npos;
    const bool closes =
        quote != std::string_view::npos && ends_entry(character_at(text, skip_space(text, quote + 1)));
    return closes ? quote : std::string_view::npos;
}

void read_plain_list(std::string_view text, const TakeName& take_name) {
    for (size_t at = 0; at < text.size(); at += character_at(text, at).bytes) {
        const size_t start = skip_space(text, at);
        if (const size_t quote = closing_quote(text, start); quote != std::string_view::npos) {
            take_name(text.substr(start + 1, quote - start - 1));
            at = skip_space(text, quote + 1);
            continue;
        }
        at = start;
        for (Character next = character_at(text, at); !ends_entry(next); next = character_at(text, at)) {
            at += next.bytes;
        }
        take_name(text.substr(start, at - start));
    }
}

void append_element(std::string_view slug, std::string& text) {
    if (slug.find_first_of("{},\"\\") == std::string_view::npos && !reads_as_null(slug)) {
        text += slug;
        return;
    }
    text += '"';
    for (const char byte : slug) {
        if (byte == '"' || byte == '\\') {
            text += '\\';
        }
        text += byte;
    }
    text += '"';
}

}  // namespace

void read_tag_list(std::string_view text, const TakeName& take_name) {
    const size_t start = skip_space(text, 0);
    if (text.substr(start).starts_with('{')) {
        ArrayReader(text, start + 1).read(take_name);
    } else {
        read_plain_list(text, take_name);
    }
}

std::string format_tag_list(TagSet set) {
    std::string text = "{";
    for (const packed::Tag& tag : set) {
        if (text.size() > 1) {
            text += ',';
        }
        append_element(tag.slug(), text);
    }
    return text += '}';
}

}  // namespace tagging
