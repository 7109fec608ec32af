#include "service/views/item_scan.h"

#include "service/read/matches.h"
#include "service/read/taggings.h"
#include "service/views/indexed_items.h"

namespace tagging {
namespace {

ItemSet items_with_roots(Reader& reader, const std::vector<TagId>& roots) {
    return items_with_taggings_of(reader, members_of_roots(reader, roots));
}

ItemSet union_over(const pg::Wanted::Texts& texts, const std::function<ItemSet(std::string_view)>& items_of) {
    std::vector<ItemSet> sets;
    for (const std::string& text : texts) {
        pg::check_for_interrupts();
        sets.push_back(items_of(text));
    }
    return union_of(std::move(sets));
}

// The keys to which a request confines items, if it does.
std::optional<pg::Wanted::Texts> wanted_keys(const pg::ScanRequest& request) {
    const auto& types = request.wanted[view_column::kItemType].texts;
    const auto& ids = request.wanted[view_column::kItemId].texts;
    constexpr size_t kMostTypes = 16;
    if (const auto& keys = request.wanted[view_column::kItem].texts;
        keys || !ids || !types || types->size() > kMostTypes) {
        return keys;
    }
    pg::Wanted::Texts keys;
    for (const std::string& type : *types) {
        for (const std::string& id : *ids) {
            keys.push_back(concat(type, ":", id));
        }
    }
    return keys;
}

// The columns that are null only in the row of an item with no tags.
constexpr std::array kTaggingColumnRoles = {view_column::kTag, view_column::kName, view_column::kState,
                                            view_column::kSource, view_column::kTime};

// Of the items that a scan may have at hand, one tenant's.
size_t share_of(size_t most, const pg::ScanRequest& request) {
    constexpr size_t kLeast = 128;
    return std::max(kLeast, most / request.parts_at_once);
}

// It finds a run of items through the index, and then reads them a piece at a time. Both start small, for a
// query that stops early.
class ItemScan final : public pg::PartScan {
  public:
    ItemScan(ItemView view, std::string tenant) : view_(view), tenant_(std::move(tenant)) {}

    void rewind() override { place_ = {}; }

    bool fill(const pg::ScanRequest& request, pg::WorkClaims& claims, pg::RowBatch& rows) override {
        constexpr size_t kMostKnownTags = 100'000;
        bool has_more = false;
        read_tenant(tenant_, Right::Inspect, [&](Reader& reader) {
            reader.vocabulary.swap_known(known_);
            has_more = fill(reader, request, claims, rows);
            reader.vocabulary.swap_known(known_);
        });
        if (known_.tags.size() > kMostKnownTags / request.parts_at_once) {
            known_ = {};
        }
        return has_more;
    }

  private:
    // By number gives all of an item's rows. The others give those of one time, and those with no time.
    enum class Stage : uint8_t { ByNumber, ByTime, Untimed };

    bool fill(Reader& reader, const pg::ScanRequest& request, pg::WorkClaims& claims, pg::RowBatch& rows) {
        ItemRows maker(view_, reader, request, place_.resolved.roots);
        if (!std::exchange(place_.is_started, true)) {
            if (const auto keys = wanted_keys(request); keys && keys->size() == 1 && !request.walk.by_time) {
                if (const auto item =
                        claims.claim_next_piece() ? reader.items.find(keys->front()) : std::nullopt) {
                    maker.unpack(*item, unpacked_);
                    add_rows(maker, request, *item, rows);
                }
                return false;
            }
            place_.resolved = resolve_request(reader, request);
            place_.stages = stages_for(request);
        }
        if (place_.next == place_.run.size()) {
            find_run(reader, request);
        }
        constexpr size_t kMostInPiece = 2048;
        while (place_.next == place_.piece_end && place_.next < place_.run.size()) {
            place_.piece_size = std::min(place_.piece_size * 4, share_of(kMostInPiece, request));
            place_.piece_end = std::min(place_.next + place_.piece_size, place_.run.size());
            place_.next = claims.claim_next_piece() ? place_.next : place_.piece_end;
        }
        place_.run_stage == Stage::ByTime ? read_by_time(reader, maker, rows)
                                          : read_by_number(reader, maker, request, rows);
        return place_.next < place_.run.size() || !place_.stages.empty();
    }

    // The first is last.
    [[nodiscard]] std::vector<Stage> stages_for(const pg::ScanRequest& request) const {
        if (!request.walk.by_time) {
            return {Stage::ByNumber};
        }
        if (view_ != ItemView::Taggings || request.wanted[view_column::kActor].not_null ||
            std::ranges::any_of(kTaggingColumnRoles,
                                [&](int role) { return request.wanted[role].not_null; })) {
            return {Stage::ByTime};
        }
        return request.walk.nulls_first ? std::vector{Stage::ByTime, Stage::Untimed}
                                        : std::vector{Stage::Untimed, Stage::ByTime};
    }

    void find_run(Reader& reader, const pg::ScanRequest& request) {
        constexpr size_t kMostInRun = 65536;
        place_.run_size = std::min(place_.run_size * 16, share_of(kMostInRun, request));
        place_.run_stage = place_.stages.back();
        place_.run.clear();
        place_.next = place_.piece_end = 0;
        const std::optional<ItemSet> wanted = wanted_items(reader, request, place_.resolved);
        if (!(place_.run_stage == Stage::ByTime ? find_times(reader, request, wanted)
                                                : find_numbers(reader, wanted))) {
            place_.stages.pop_back();
            place_.last.reset();
        }
    }

    // These return false at the end of the stage.
    bool find_numbers(Reader& reader, const std::optional<ItemSet>& wanted) {
        ItemSet items = wanted ? *wanted : reader.index.all_items();
        if (place_.run_stage == Stage::Untimed) {
            items = wanted ? intersection_of({items, reader.index.untagged_items()})
                           : reader.index.untagged_items();
        }
        reader.index.ascend(items, place_.last ? static_cast<ItemNumber>(place_.last->item) + 1 : 0,
                            [&](ItemNumber item) {
                                place_.last = place_.run.emplace_back(TimeAndItem{0, item});
                                return place_.run.size() < place_.run_size;
                            });
        return place_.run.size() == place_.run_size;
    }

    bool find_times(Reader& reader, const pg::ScanRequest& request, const std::optional<ItemSet>& wanted) {
        if (wanted && !*wanted) {
            return false;
        }
        Membership members(wanted.value_or(nullptr));
        while (place_.run.size() < place_.run_size) {
            const std::vector<TimeAndItem> times =
                times_after(view_, reader, request, place_.last, place_.run_size);
            std::ranges::copy_if(times, std::back_inserter(place_.run), [&](TimeAndItem entry) {
                return !wanted || members.contains(static_cast<ItemNumber>(entry.item));
            });
            if (times.size() < place_.run_size) {
                return false;
            }
            place_.last = times.back();
            if (!place_.run.empty()) {
                break;
            }
            constexpr size_t kMostPassedAtOnce = 4096;
            place_.run_size = std::max(place_.run_size, std::min(place_.run_size * 2, kMostPassedAtOnce));
        }
        return true;
    }

    // Of an item that has been unpacked.
    void add_rows(ItemRows& maker, const pg::ScanRequest& request, const Item& item, pg::RowBatch& rows) {
        const pg::Wanted& times = request.wanted[view_column::kTime];
        for (const UnpackedItem::Row row : unpacked_.rows) {
            const std::optional<Microseconds> time = maker.time_of(item, row);
            if (!time || (place_.run_stage != Stage::Untimed && times.is_in_range(*time))) {
                maker.add(item, row, rows);
            }
        }
    }

    void read_by_number(Reader& reader, ItemRows& maker, const pg::ScanRequest& request, pg::RowBatch& rows) {
        std::vector<ItemNumber> to_read;
        for (size_t next = place_.next; next < place_.piece_end; ++next) {
            to_read.push_back(static_cast<ItemNumber>(place_.run[next].item));
        }
        // The rows of items that were found by their keys have just been read.
        auto indexed = place_.resolved.items ? std::nullopt
                                             : IndexedItems::if_useful(view_, reader, place_.resolved.roots,
                                                                       rows, to_read.size());
        if (indexed) {
            to_read = indexed->take_on(to_read);
        }
        Item known;
        const auto add_indexed_before = [&](int64_t end) {
            while (place_.next < place_.piece_end && place_.run[place_.next].item < end && !rows.is_full()) {
                indexed->read_next(known, unpacked_.taggings);
                ++place_.next;
                maker.choose_rows(unpacked_);
                add_rows(maker, request, known, rows);
            }
        };
        reader.items.for_each_of(to_read, [&](const Item& item) {
            add_indexed_before(item.number);
            if (!rows.is_full()) {
                maker.unpack(item, unpacked_);
                add_rows(maker, request, item, rows);
                ++place_.next;
            }
            return !rows.is_full();
        });
        add_indexed_before(std::numeric_limits<int64_t>::max());
    }

    // An item comes once for each of its times, so one that has many is unpacked only once.
    void read_by_time(Reader& reader, ItemRows& maker, pg::RowBatch& rows) {
        constexpr size_t kFewestWorthKeeping = 16;
        constexpr size_t kMostKeptTaggings = 100'000;
        std::unordered_map<int64_t, std::pair<Item, UnpackedItem>> kept;
        std::pair<Item, UnpackedItem> latest;
        size_t kept_taggings = 0;
        for (; place_.next < place_.piece_end && !rows.is_full() && kept_taggings < kMostKeptTaggings;
             ++place_.next) {
            const auto [time, number] = place_.run[place_.next];
            const auto known = kept.find(number);
            Item& item = (known != kept.end() ? known->second : latest).first;
            UnpackedItem& unpacked = (known != kept.end() ? known->second : latest).second;
            const auto time_of = [&](UnpackedItem::Row row) { return maker.time_of(item, row); };
            if (item.number != number) {
                item = reader.items.item(static_cast<ItemNumber>(number));
                maker.unpack(item, unpacked);
                std::ranges::sort(unpacked.rows, {},
                                  [&](UnpackedItem::Row row) { return std::pair(time_of(row), row); });
            }
            for (auto row = std::ranges::lower_bound(unpacked.rows, std::optional(time), {}, time_of);
                 row != unpacked.rows.end() && time_of(*row) == time; ++row) {
                maker.add(item, *row, rows);
            }
            // Those of other tags have been dropped, but still take their room.
            if (latest.second.taggings.capacity() > kFewestWorthKeeping) {
                kept_taggings += latest.second.taggings.capacity();
                kept.emplace(number, std::exchange(latest, {}));
            }
        }
    }

    ItemView view_;
    std::string tenant_;
    Vocabulary::Known known_;
    UnpackedItem unpacked_;

    struct Place {
        bool is_started = false;
        ResolvedRequest resolved;
        std::vector<Stage> stages;        // that have runs yet to be found
        std::optional<TimeAndItem> last;  // that the stage has passed
        Stage run_stage = Stage::ByNumber;
        std::vector<TimeAndItem> run;
        size_t run_size = 8;
        size_t next = 0;
        size_t piece_end = 0;
        size_t piece_size = 4;
    } place_;
};

}  // namespace

std::unique_ptr<pg::PartScan> scan_items(ItemView view, const std::string& tenant) {
    return std::make_unique<ItemScan>(view, tenant);
}

bool wants_suggestions(const pg::ScanRequest& request) {
    return request.wanted[view_column::kState].texts == pg::Wanted::Texts{"suggested"};
}

ResolvedRequest resolve_request(Reader& reader, const pg::ScanRequest& request) {
    ResolvedRequest resolved{wanted_roots(reader, request), {}};
    if (const auto keys = wanted_keys(request)) {
        resolved.items =
            reader.index.numbers_in(items_with_keys(reader, pg::Texts(keys->begin(), keys->end())));
    }
    return resolved;
}

std::optional<ItemSet> wanted_items(Reader& reader, const pg::ScanRequest& request,
                                    const ResolvedRequest& resolved) {
    const auto& wanted = request.wanted;
    if (resolved.items) {
        return set_of(*resolved.items);
    }
    std::vector<ItemSet> required;
    if (resolved.roots) {
        required.push_back(items_with_roots(reader, *resolved.roots));
    }
    for (const pg::Wanted::Texts& slugs : request.shared) {
        required.push_back(items_with_roots(reader, roots_with_slugs(reader, slugs)));
    }
    if (const auto& actors = wanted[view_column::kActor].texts) {
        required.push_back(
            union_over(*actors, [&](auto actor) { return reader.index.items_tagged_by(actor); }));
    }
    if (const auto& scopes = wanted[view_column::kScope].texts) {
        required.push_back(
            union_over(*scopes, [&](auto scope) { return reader.index.items_in_scope(scope); }));
    }
    if (wanted[view_column::kScope].only_null) {
        required.push_back(reader.index.items_in_scope(""));
    }
    if (const auto& types = wanted[view_column::kItemType].texts) {
        required.push_back(reader.index.fields().items_with_any(kItemTypeField, *types));
    }
    if (std::ranges::any_of(kTaggingColumnRoles, [&](int role) { return wanted[role].only_null; })) {
        required.push_back(reader.index.untagged_items());
    }
    if (wants_suggestions(request)) {
        required.push_back(reader.index.items_with_suggestions());
    }
    return required.empty() ? std::nullopt : std::optional(intersection_of(std::move(required)));
}

std::vector<TimeAndItem> times_after(ItemView view, Reader& reader, const pg::ScanRequest& request,
                                     std::optional<TimeAndItem> from, size_t count) {
    const pg::Wanted& range = request.wanted[view_column::kTime];
    const bool backward = request.walk.backward;
    // No item has the number 0, nor the highest that there could be.
    const TimeAndItem first{range.low, 0};
    const TimeAndItem last{range.high, std::numeric_limits<ItemNumber>::max()};
    return reader.index.times_between(view == ItemView::Items ? TimesOf::Items : TimesOf::Taggings,
                                      from.value_or(backward ? last : first), backward ? first : last,
                                      backward, count);
}

}  // namespace tagging
