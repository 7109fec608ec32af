// What we wrote ourselves, and may get back damaged: cursors, blocks, taggings, fields and events.
#include <map>
#include <numeric>

#include "core/index/facet_counter.h"
#include "core/index/recent_changes.h"
#include "core/index/text_fragment.h"
#include "core/query/cursor.h"
#include "core/records/event.h"
#include "core/records/fields.h"
#include "targets.h"

namespace tagging::fuzz {
namespace {

using Postings = std::vector<std::pair<std::string, Entry>>;

void append_postings(std::string_view block, Postings& postings) {
    FragmentReader fragments(block);
    std::vector<Entry> entries;
    for (Fragment fragment; fragments.next(fragment); entries.clear()) {
        decode(fragment, entries);
        require(
            !entries.empty() && std::ranges::adjacent_find(entries, std::greater_equal()) == entries.end(),
            "a fragment's entries ascend");
        for (const Entry entry : entries) {
            postings.emplace_back(fragment.list, entry);
        }
    }
}

// Settles a block as a compaction does, and writes it anew.
void check_block(std::string_view block, const Postings& postings) {
    std::map<std::string, std::vector<Entry>> lists;
    for (const auto& [list, entry] : postings) {
        lists[list].push_back(entry);
    }
    RecentChanges recent;
    recent.add(block);
    Postings settled;
    BlockWriter writer;
    for (auto& [list, entries] : lists) {
        settle(shape_of(list), entries);
        require(is_found_by_prefix(kind_of(list)) || recent.changes_to(list) == entries,
                "a list's changes are found");
        writer.add(list, entries);
        for (const Entry entry : entries) {
            settled.emplace_back(list, entry);
        }
    }
    Postings read_back;
    for (const Block& written : writer.finish()) {
        append_postings(written.bytes, read_back);
    }
    require(read_back == settled, "entries read back");
}

// Reads use these fragments without decoding them, and so without its checks.
void read_in_place(std::string_view block) {
    FragmentReader fragments(block);
    for (Fragment stored; fragments.next(stored);) {
        if (shape_of(stored.list) == Shape::Texts) {
            const TextFragment texts(stored.encoded);
            std::string text = "so far";
            texts.apply_to(texts.first_number(), text);
        } else if (shape_of(stored.list) == Shape::Carried) {
            const ForwardFragment fragment(stored.encoded);
            // Counts take memory by the highest tag.
            if (fragment.is_wide()) {
                continue;
            }
            std::vector<ItemNumber> items(fragment.last_item() - fragment.first_item() + 1);
            std::iota(items.begin(), items.end(), fragment.first_item());
            std::string copied;
            put_text(copied, stored.encoded);
            ForwardChunk copy;
            copy.fill(copied, {});
            FacetCounter in_place;
            FacetCounter from_copy;
            in_place.start_chunk(items, {});
            in_place.add(fragment);
            from_copy.add_chunk(items, copy);
            require(std::move(in_place).finish().by_tag == std::move(from_copy).finish().by_tag,
                    "a copy counts the same");
        }
    }
}

std::string repack_taggings(std::string_view packed) {
    return pack_taggings(unpack_taggings(packed));
}

std::string repack_fields(std::string_view packed) {
    return pack_fields(unpack_fields(packed));
}

std::string repack_values(std::string_view packed) {
    return pack_values(unpack_values(packed));
}

std::string repack_words(std::string_view packed) {
    std::string words;
    for_each_word(packed, [&](std::string_view word, auto positions) { pack_word(words, word, positions); });
    return words;
}

std::string repack_events(std::string_view packed) {
    EventPacker packer;
    unpack_events(packed, [&](const Event& event) { packer.add(event); });
    return packer.packed();
}

}  // namespace

// A cursor, and also the values to make one from.
void fuzz_cursor(std::string_view input) {
    const auto item = static_cast<ItemNumber>(big_endian_at<uint32_t>(input, 0) % 2'000'000'001);
    const auto time = static_cast<Microseconds>(big_endian_at<uint64_t>(input, 0));
    int accepted = 0;
    for (const Sort sort : {Sort::Newest, Sort::Oldest, Sort::Key, Sort::Tagged, Sort::Best, Sort::Field}) {
        const auto parse = [&](std::string_view text) {
            return unless_refused({sqlstate::kBadArgument}, [&] { return parse_cursor(sort, text); });
        };
        const auto check_round_trip = [&](const Cursor& cursor) {
            const std::string text = format_cursor(sort, cursor);
            const Cursor read = parse_cursor(sort, text);
            require(sort == Sort::Key ? read.text == cursor.text : read.item == cursor.item,
                    "a place reads back");
            require(sort != Sort::Tagged || read.time == cursor.time, "a time reads back");
            require(!parse(std::string_view(text).substr(0, text.size() - 2)),
                    "a cursor cut short is refused");
        };
        check_round_trip({item, time, std::string(input), time});
        if (const std::optional<Cursor> cursor = parse(input)) {
            require(cursor->item >= 0 && ++accepted == 1, "a cursor is a place in one order");
            check_round_trip(*cursor);
        }
    }
}

// The bytes are read as each of the stored formats.
void fuzz_block(std::string_view input) {
    Postings postings;
    if (unless_refused({sqlstate::kCorrupt}, [&] { return append_postings(input, postings), true; })) {
        check_block(input, postings);
    }
    unless_refused({sqlstate::kCorrupt}, [&] { return read_in_place(input), true; });
    for (const auto repack : {repack_taggings, repack_events, repack_fields, repack_values, repack_words}) {
        const auto packed = unless_refused({sqlstate::kCorrupt}, [&] { return repack(input); });
        require(!packed || packed->empty() || repack(*packed) == packed,
                "what was packed packs the same again");
    }
}

}  // namespace tagging::fuzz
