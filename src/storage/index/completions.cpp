#include "storage/index/completions.h"

#include "core/base/utf8.h"

namespace tagging {
namespace {

// The flags' low bits hold the length of the rest, so that no key is a prefix of another.
constexpr unsigned kOfFirstWord = 0x20;
constexpr unsigned kOfSynonym = 0x40;
constexpr unsigned kCutShort = 0x80;
static_assert(Completion::kMaxFirstBytes / 8 < kOfFirstWord);

std::string completion_list(const Completion& completion, bool is_synonym) {
    const size_t flags = completion.start_bits.size() | (completion.is_first ? kOfFirstWord : 0) |
                         (is_synonym ? kOfSynonym : 0) | (completion.is_cut ? kCutShort : 0);
    std::string list = list_key(ListKind::Completion, completion.text);
    list.append(1, static_cast<char>(flags)).append(completion.start_bits);
    return list;
}

std::string short_list(std::string_view start, bool is_word) {
    return list_key(ListKind::ShortCompletion, start).append(1, is_word ? 1 : 0);
}

void for_each_short_list(const Completion& completion, auto visit) {
    const std::string_view text = completion.up_to_seam();
    const std::string_view one = first_character(text);
    const std::string_view two = text.substr(0, one.size() + first_character(text.substr(one.size())).size());
    if (completion.is_first && is_short(one)) {
        visit(short_list(two, false));
    }
    if (completion.starts_with_word_of(one.size()) && is_short(one)) {
        visit(short_list(one, true));
    }
    if (two != one && completion.starts_with_word_of(two.size()) && is_short(two)) {
        visit(short_list(two, true));
    }
}

}  // namespace

void index_completions(Changes& changes, const Name& name, Sign sign) {
    if (name.is_private) {
        return;
    }
    const auto add = [&](std::string_view list) {
        changes.add(list, {name.tag, static_cast<int64_t>(sign)});
    };
    for_each_completion(SearchText::of_name(name.spelling), [&](const Completion& completion) {
        add(completion_list(completion.as_stored(), name.is_synonym));
        for_each_short_list(completion, add);
    });
}

StoredCompletion completion_in(const Fragment& fragment) {
    const std::string_view list = fragment.list;
    const std::string_view text = text_in(list);
    const size_t flags_at = text.size() + 2;
    if (flags_at >= list.size()) {
        fail_on_corrupt_index();
    }
    const auto flags = static_cast<uint8_t>(list[flags_at]);
    return {{text, list.substr(flags_at + 1), (flags & kOfFirstWord) != 0, (flags & kCutShort) != 0},
            (flags & kOfSynonym) != 0,
            fragment};
}

std::optional<Fit> fit_of_short_list(std::string_view list, std::string_view typed) {
    if (list.back() == 0) {
        return Fit::Start;
    }
    return text_in(list) == typed ? std::optional(Fit::Word) : std::nullopt;
}

}  // namespace tagging
