#include "core/names/search_text.h"

#include "core/names/case_folding.h"
#include "core/names/characters.h"
#include "core/names/name.h"
#include "core/names/scripts.h"

namespace tagging {
namespace {

enum class TextKind : bool { Typed, Name };

// A slug loses case and some punctuation, so this puts a space where they start a word.
std::string with_words_spaced(std::string_view text, TextKind kind) {
    std::string spaced;
    Role last_role = Role::Space;  // of the last character that is not such punctuation
    LetterCase last_case = LetterCase::None;
    bool after_punctuation = false;
    size_t later_capital = 0;  // where the last letter is, if it and the one before it are capitals
    for (size_t at = 0; at < text.size();) {
        const Character character = character_at(text, at);
        if (character.role == Role::Dot || character.role == Role::Dropped) {
            after_punctuation = true;
        } else if (script_of(character.code) != Script::Mark) {
            const bool in_word =
                character.makes_word() && (last_role == Role::Letter || last_role == Role::Digit);
            const bool in_number = character.role == Role::Digit && last_role == Role::Digit;
            const LetterCase its_case = character.role == Role::Letter && kind == TextKind::Name
                                            ? case_of(character.code)
                                            : LetterCase::None;
            if (in_word && ((after_punctuation && !in_number) ||
                            (its_case == LetterCase::Upper && last_case == LetterCase::Lower))) {
                spaced += ' ';
            } else if (later_capital != 0 && its_case == LetterCase::Lower) {
                spaced.insert(later_capital, 1, ' ');  // XML Parser
            }
            later_capital = its_case == LetterCase::Upper && last_case == its_case ? spaced.size() : 0;
            last_case = character.role == Role::Digit ? last_case : its_case;
            last_role = character.role;
            after_punctuation = false;
        }
        spaced.append(text, at, character.bytes);
        at += character.bytes;
    }
    return spaced;
}

SearchText search_text_of(std::string_view given, TextKind kind) {
    const bool ascii = is_ascii(given);
    std::string slug = lenient_slug_of(ascii ? with_words_spaced(given, kind)
                                             : with_words_spaced(decompose_fully(given), kind));
    if (!ascii) {
        slug = decompose(slug);
    }

    SearchText search;
    bool has_word = false;
    bool separated = true;
    bool after_symbol = false;
    Script last_script = Script::Mark;  // of this word's letters, once it has any
    for (size_t at = 0; at < slug.size();) {
        const Character character = character_at(slug, at);
        const Script script = script_of(character.code);
        const size_t start = search.text.size();
        at += character.bytes;
        if (character.role == Role::Dash || script == Script::Punctuation) {
            separated = true;
            continue;
        }
        character.bytes == 1 ? search.text.push_back(slug[at - 1])
                             : append_search_form(character.code, search.text);
        if (search.text.size() == start || (script == Script::Mark && start > 0)) {
            continue;
        }
        const bool is_letter = character.role == Role::Letter;
        const bool script_starts_word =
            is_unspaced(last_script) ||
            (is_letter && (is_unspaced(script) || (last_script != Script::Mark && last_script != script)));
        if (separated ||
            (kind == TextKind::Name && character.makes_word() && (after_symbol || script_starts_word))) {
            search.word_starts.push_back(start);
            last_script = Script::Mark;
        }
        last_script = is_letter ? script : last_script;
        has_word = has_word || character.makes_word();
        after_symbol = !character.makes_word();
        separated = false;
    }
    // A name of punctuation alone has nothing else to be known by.
    return has_word || slug.empty() ? search : SearchText{std::move(slug), {0}};
}

}  // namespace

SearchText SearchText::of_name(std::string_view name) {
    return search_text_of(name, TextKind::Name);
}

SearchText SearchText::of_typed(std::string_view typed) {
    return search_text_of(typed, TextKind::Typed);
}

}  // namespace tagging
