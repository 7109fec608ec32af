#include "core/names/name.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/utf8.h"
#include "core/names/case_folding.h"
#include "core/names/characters.h"

namespace tagging {
namespace {

constexpr char32_t kCombiningAcute = 0x0301;
constexpr char32_t kCombiningDotAbove = 0x0307;
constexpr char32_t kCombiningKeycap = 0x20E3;

// Up to three letters or digits. A lone accent makes no word.
bool is_short_word(std::string_view slug) {
    constexpr int kMaxCharacters = 3;
    size_t at = 0;
    for (int count = 0; count < kMaxCharacters && character_at(slug, at).makes_word(); ++count) {
        at += character_at(slug, at).bytes;
    }
    return at > 0 && at == slug.size() && character_at(slug, 0).code != kCombiningAcute;
}

// Of the dashes, those that people type for a minus. The wave dash of `ねこ〜` is an ornament.
bool is_minus(char32_t dash) {
    return dash == U'-' || dash == U'−' || (dash >= U'‐' && dash <= U'―');
}

// Folded text, or ASCII in any case, on its way to a slug.
class SlugWriter {
  public:
    explicit SlugWriter(std::string_view text) : text_(text) {}

    std::string write() && {
        while (at_ < text_.size()) {
            const Character character = character_at(text_, at_);
            at_ += character.bytes;
            take(character);
        }
        if (dashes_ == 1 && minus_at_ == slug_.size() && is_short_word(slug_)) {
            slug_ += '-';
        }
        return has_word_ ? std::move(slug_) : without_spaces();
    }

  private:
    void take(Character character) {
        switch (character.role) {
            case Role::Letter:
            case Role::Digit:
                if (!is_stray_mark(character.code)) {
                    has_word_ = true;
                    keep(character);
                }
                break;
            case Role::Hash:
                if (!slug_.empty() || next().code == kCombiningKeycap) {
                    keep(character);
                }
                break;
            case Role::Colon:
                separated_ = false;
                keep(character);
                break;
            case Role::Symbol:
                keep(character);
                break;
            case Role::Dot:
                take_dot(character);
                break;
            case Role::Dash:
                ++dashes_;
                minus_at_ = !separated_ && is_minus(character.code) ? slug_.size() : 0;
                if (at_start_of_value() && number_follows()) {
                    keep({U'-', Role::Dash, 1});
                } else {
                    separated_ = true;
                }
                break;
            case Role::Space:
                // The acute accent that many keyboards offer for an apostrophe folds to these two.
                if (character.code == U' ' && next().code == kCombiningAcute) {
                    at_ += next().bytes;
                } else {
                    separated_ = true;
                }
                break;
            case Role::Separator:
            case Role::Control:
                separated_ = true;
                break;
            case Role::Dropped:
                break;
        }
    }

    void take_dot(Character dot) {
        const bool starts_word = separated_ || at_start_of_value() || last_ == Role::Dash;
        if (next().role == Role::Dot) {
            while (next().role == Role::Dot) {
                at_ += next().bytes;
            }
            // 1..5 is a range, not 15.
            separated_ |= last_ == Role::Digit && next().role == Role::Digit;
        } else if (starts_word ? dot.code == U'.' && next().makes_word()
                               : last_ == Role::Digit && next().role == Role::Digit) {
            keep({U'.', Role::Dot, 1});
        }
    }

    void keep(Character character) {
        if (separated_ && !at_start_of_value()) {
            slug_ += '-';
        }
        separated_ = false;
        last_ = character.role;
        if (character.bytes == 1) {
            slug_ += ascii_lower(static_cast<char>(character.code));
        } else {
            slug_ += text_.substr(at_ - character.bytes, character.bytes);
        }
    }

    [[nodiscard]] Character next() const { return character_at(text_, at_); }

    // The second dot that İ folds to, and an acute accent with nothing to sit on.
    [[nodiscard]] bool is_stray_mark(char32_t code) const {
        return (code == kCombiningDotAbove && !separated_ && slug_.ends_with('i')) ||
               (code == kCombiningAcute && slug_.empty());
    }

    [[nodiscard]] bool at_start_of_value() const { return slug_.empty() || last_ == Role::Colon; }

    [[nodiscard]] bool number_follows() const {
        return character_at(text_, next().code == U'.' ? at_ + 1 : at_).role == Role::Digit;
    }

    // A name of punctuation alone has nothing else to be known by.
    [[nodiscard]] std::string without_spaces() const {
        std::string kept;
        for (size_t at = skip_space(text_, 0); at < text_.size();) {
            const size_t bytes = character_at(text_, at).bytes;
            kept += text_.substr(at, bytes);
            at = skip_space(text_, at + bytes);
        }
        return kept;
    }

    std::string_view text_;
    size_t at_ = 0;
    std::string slug_;
    Role last_ = Role::Space;  // of the last character kept
    bool separated_ = false;   // a separator has come since
    bool has_word_ = false;
    size_t dashes_ = 0;
    size_t minus_at_ = 0;  // the slug's length when a minus came right after it
};

std::string unchecked_slug_of(std::string_view name) {
    if (is_ascii(name)) {
        return SlugWriter(name).write();
    }
    // A character that goes can leave a mark beside a letter that it composes with, so go on until
    // nothing changes. That also makes every slug its own slug.
    std::string folded = fold(name);
    for (;;) {
        std::string slug = SlugWriter(folded).write();
        if (slug == folded) {
            return slug;
        }
        folded = fold(slug);
    }
}

// What a byte of a plain name becomes in its slug, or zero.
constexpr std::array<char, 256> kPlainBytes = [] {
    std::array<char, 256> plain{};
    for (char byte = 0; byte < '\x7F'; ++byte) {
        const Role role = detail::kAsciiRoles[byte];
        if (role == Role::Letter || role == Role::Digit) {
            plain[byte] = ascii_lower(byte);
        } else if (role == Role::Space || role == Role::Dash || role == Role::Separator) {
            plain[byte] = '-';
        }
    }
    return plain;
}();

// Most names are ASCII letters and digits, with one separator between words. This reads those in one
// pass, and declines the rest.
bool write_plain_slug(std::string_view name, std::string& slug) {
    std::array<char, kMaxSlugCharacters> buffer;
    if (name.size() > buffer.size()) {
        return false;
    }
    size_t length = 0;
    char previous = '-';
    for (const char byte : name) {
        const char plain = kPlainBytes[static_cast<unsigned char>(byte)];
        if (plain == 0 || (plain == '-' && previous == '-')) {
            return false;
        }
        buffer[length++] = previous = plain;
    }
    if (previous == '-') {
        return false;
    }
    slug.assign(buffer.data(), length);
    return true;
}

struct Verdict {
    enum class Fault : uint8_t { None, LongName, BadCharacter, Blank, LongSlug };

    Fault fault;
    std::string slug{};
    Character culprit{};
};

Verdict judge(std::string_view name) {
    using enum Verdict::Fault;
    if (std::string slug; write_plain_slug(name, slug)) {
        return {None, std::move(slug)};
    }
    if (name.size() > kMaxTypedNameBytes) {
        return {LongName};
    }
    for (size_t at = 0; at < name.size();) {
        const Character character = character_at(name, at);
        if (character.role == Role::Control || (character.bytes > 1 && !is_known(character.code))) {
            return {BadCharacter, {}, character};
        }
        at += character.bytes;
    }
    Verdict verdict{None, unchecked_slug_of(name)};
    if (verdict.slug.empty()) {
        verdict.fault = Blank;
    } else if (verdict.slug.size() > kMaxSlugCharacters &&
               character_count(verdict.slug) > kMaxSlugCharacters) {
        verdict.fault = LongSlug;
    }
    return verdict;
}

std::string describe_culprit(Character culprit) {
    if (culprit.code == kMalformed) {
        return "The name is not valid UTF-8.";
    }
    std::array<char, sizeof("U+FFFFFFFF")> code{};
    std::snprintf(code.data(), code.size(), "U+%04X", static_cast<unsigned>(culprit.code));
    return culprit.role == Role::Control
               ? concat("The name contains the control character ", code.data(), ".")
               : concat("The name contains ", code.data(), ", which the server's ICU library does not know.");
}

[[noreturn]] void refuse(std::string_view name, const Verdict& verdict) {
    using enum Verdict::Fault;
    if (verdict.fault == LongName || verdict.fault == LongSlug) {
        throw Error(
            sqlstate::kTooLong, concat("tag name ", in_quotes(name), " is too long"),
            verdict.fault == LongName
                ? concat("The name has ", name.size(), " bytes, and the limit is ", kMaxTypedNameBytes, ".")
                : concat("Its slug has ", character_count(verdict.slug), " characters, and the limit is ",
                         kMaxSlugCharacters, "."));
    }
    throw Error(sqlstate::kBadText, concat("invalid tag name ", in_quotes(name)),
                verdict.fault == Blank ? "The name has nothing visible." : describe_culprit(verdict.culprit));
}

bool has_word(std::string_view slug) {
    for (size_t at = 0; at < slug.size();) {
        const Character character = character_at(slug, at);
        if (character.makes_word()) {
            return true;
        }
        at += character.bytes;
    }
    return false;
}

// Reads the bytes of a slug's identity.
class IdentityReader {
  public:
    static constexpr int kEnd = -1;

    explicit IdentityReader(std::string_view slug) : slug_(slug) {}

    int next() {
        if (at_ < slug_.size() && slug_[at_] == '-' && !hyphen_counts()) {
            ++at_;
        }
        return at_ < slug_.size() ? static_cast<unsigned char>(slug_[at_++]) : kEnd;
    }

    [[nodiscard]] bool at_hyphen() const { return slug_.substr(at_).starts_with('-'); }
    [[nodiscard]] bool at_dropped_hyphen() const { return at_hyphen() && !hyphen_counts(); }

  private:
    [[nodiscard]] bool hyphen_counts() const {
        const bool is_sign =
            at_ == 0 || slug_[at_ - 1] == ':' || (at_ + 1 == slug_.size() && has_final_minus(slug_));
        return is_sign ||
               (character_at(slug_, at_ + 1).role == Role::Digit &&
                character_before(slug_, at_).role == Role::Digit) ||
               !has_word(slug_);
    }

    std::string_view slug_;
    size_t at_ = 0;
};

bool is_invisible(std::string_view text, size_t at, Character character) {
    return character.role == Role::Space || (character.bytes > 1 && is_known(character.code) &&
                                             fold(text.substr(at, character.bytes)).empty());
}

// A tab or a line end is left over from a file, and was not typed to end a word.
bool has_final_separator(std::string_view text) {
    const std::string folded = fold(text);
    const Character last = character_before(folded, folded.size());
    return last.code == U' ' || last.role == Role::Dash || last.role == Role::Separator;
}

// Whether a name has a dot after the part that has this identity.
bool has_dot_after(std::string_view identity, std::string_view name) {
    const std::string folded = fold(name);
    for (size_t dot = folded.find('.'); dot != std::string::npos; dot = folded.find('.', dot + 1)) {
        if (identity_of(unchecked_slug_of(folded.substr(0, dot))) == identity) {
            return true;
        }
    }
    return false;
}

// Variation selectors and the letters of a flag are invisible, but shape what stands before them.
bool shapes_previous(char32_t code) {
    return (code >= 0xFE00 && code <= 0xFE0F) || (code >= 0xE0020 && code <= 0xE01EF);
}

}  // namespace

std::string slug_of(std::string_view name) {
    Verdict verdict = judge(name);
    if (verdict.fault != Verdict::Fault::None) {
        refuse(name, verdict);
    }
    return std::move(verdict.slug);
}

std::optional<std::string> try_slug_of(std::string_view name) {
    Verdict verdict = judge(name);
    return verdict.fault == Verdict::Fault::None ? std::optional(std::move(verdict.slug)) : std::nullopt;
}

std::string identity_of(std::string_view slug) {
    if (slug.find('-') == std::string_view::npos) {
        return std::string(slug);
    }
    std::string identity;
    append_at_most(identity, slug.size(), [&](ByteWriter& out) {
        IdentityReader reader(slug);
        for (int byte = reader.next(); byte != IdentityReader::kEnd; byte = reader.next()) {
            out.push_back(static_cast<char>(byte));
        }
    });
    return identity;
}

bool has_final_minus(std::string_view slug) {
    return slug.ends_with('-') && is_short_word(slug.substr(0, slug.size() - 1));
}

bool has_gained_minus(std::string_view stored_identity, std::string_view spelling) {
    return is_short_word(stored_identity) && unchecked_slug_of(spelling) == concat(stored_identity, "-");
}

int compare_identities(std::string_view slug, std::string_view other) {
    IdentityReader left(slug);
    IdentityReader right(other);
    for (;;) {
        const int byte = left.next();
        const int difference = byte - right.next();
        if (difference != 0 || byte == IdentityReader::kEnd) {
            return difference;
        }
    }
}

std::string prefix_slug_of(std::string_view prefix) {
    std::string slug = slug_of(prefix);
    // Without its dot, `v1.` would match v10.
    if (character_before(slug, slug.size()).role == Role::Digit && fold(trim_name(prefix)).ends_with('.')) {
        slug += '.';
    } else if (!slug.ends_with(':') && !slug.ends_with('-') && has_final_separator(prefix) &&
               unchecked_slug_of(slug + '/') == slug) {
        // In a name with no word, a separator is part of the name.
        slug += '-';
    }
    return slug;
}

Prefix Prefix::of_typed(std::string_view typed) {
    if (is_blank(typed)) {
        return {};
    }
    const std::string slug = prefix_slug_of(typed);
    Prefix prefix = of_slug(slug);
    prefix.final_dot = !prefix.whole_words && has_word(slug) && fold(trim_name(typed)).ends_with('.');
    if (prefix.final_dot && prefix.identity.ends_with('.')) {
        prefix.identity.pop_back();
    }
    return prefix;
}

Prefix Prefix::of_slug(std::string_view prefix_slug) {
    const bool whole_words = prefix_slug.ends_with('-') && has_word(prefix_slug);
    return {identity_of(prefix_slug.substr(0, prefix_slug.size() - (whole_words ? 1 : 0))), whole_words};
}

bool Prefix::matches(std::string_view slug, std::string_view name) const {
    IdentityReader reader(slug);
    for (const char byte : identity) {
        if (reader.next() != static_cast<unsigned char>(byte)) {
            return false;
        }
    }
    if (final_dot) {
        return reader.at_dropped_hyphen() || reader.next() == '.' || has_dot_after(identity, name);
    }
    return !whole_words || reader.at_hyphen();
}

bool is_blank(std::string_view name) {
    const bool starts_visibly = !name.empty() && name.front() > ' ' && name.front() <= '~';
    return !starts_visibly && trim_name(name).empty();
}

std::string_view trim_name(std::string_view name) {
    for (Character first = character_at(name, 0); !name.empty() && is_invisible(name, 0, first);
         first = character_at(name, 0)) {
        name.remove_prefix(first.bytes);
    }
    size_t end = name.size();
    while (end > 0) {
        const Character last = character_before(name, end);
        if (!is_invisible(name, end - last.bytes, last)) {
            break;
        }
        end -= last.bytes;
    }
    for (Character next = character_at(name, end); shapes_previous(next.code);
         next = character_at(name, end)) {
        end += next.bytes;
    }
    return name.substr(0, end);
}

std::string spelling_key_of(std::string_view name) {
    const std::string folded = fold(trim_name(name));
    std::string key;
    for (size_t at = 0; at < folded.size();) {
        const Character character = character_at(folded, at);
        if (character.role == Role::Space) {
            key += ' ';
            at = skip_space(folded, at);
            continue;
        }
        if (character.code != kCombiningDotAbove || !key.ends_with('i')) {
            key.append(folded, at, character.bytes);
        }
        at += character.bytes;
    }
    return key;
}

// Each write asks this, so it makes the keys only where white space or Unicode could decide.
bool is_same_spelling(std::string_view name, std::string_view other) {
    const size_t at = std::ranges::mismatch(name, other, {}, ascii_lower, ascii_lower).in1 - name.begin();
    if (at == name.size() && at == other.size()) {
        return true;
    }
    const auto shows = [](std::string_view text, size_t place) {
        return place < text.size() && text[place] > ' ';
    };
    const bool differ = at > 0 && shows(name, at - 1) ? shows(name, at) || shows(other, at)
                                                      : shows(name, at) && shows(other, at);
    return !(differ && is_ascii(name) && is_ascii(other)) && spelling_key_of(name) == spelling_key_of(other);
}

std::string lenient_slug_of(std::string_view text) {
    return unchecked_slug_of(text);
}

}  // namespace tagging
