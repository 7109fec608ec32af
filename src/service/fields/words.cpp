#include "service/fields/words.h"

#include "core/records/fields.h"

extern "C" {
#include <tsearch/ts_type.h>
}

namespace tagging {

std::string words_of(Datum tsvector) {
    TSVector vector = pg::call([&] { return DatumGetTSVector(tsvector); });
    std::string words;
    for (const WordEntry& entry : std::span(ARRPTR(vector), vector->size)) {
        pack_word(words, {STRPTR(vector) + entry.pos, entry.len},
                  {POSDATAPTR(vector, &entry), static_cast<size_t>(POSDATALEN(vector, &entry))});
    }
    return words;
}

// After the count come an entry for each word, and then each word with its positions.
Datum tsvector_of(std::string_view words) {
    const auto bytes_of = []<typename Value>(std::span<Value> values) {
        return std::string_view(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    };
    std::vector<WordEntry> entries;
    std::string data;
    for_each_word(words, [&](std::string_view word, std::span<const uint16_t> positions) {
        if (data.size() > MAXSTRPOS) {
            throw Error(sqlstate::kCorrupt, "a stored tsvector is too long");
        }
        WordEntry& entry = entries.emplace_back();
        entry.haspos = positions.empty() ? 0 : 1;
        entry.len = word.size();
        entry.pos = data.size();
        data.append(word);
        if (const auto count = static_cast<uint16_t>(positions.size()); count > 0) {
            data.resize(SHORTALIGN(data.size()));
            data.append(bytes_of(std::span(&count, 1))).append(bytes_of(positions));
        }
    });
    const auto count = static_cast<int32_t>(entries.size());
    return pg::varlena_datum(concat(bytes_of(std::span(&count, 1)), bytes_of(std::span(entries)), data));
}

}  // namespace tagging
