#include "storage/index/blocks.h"

#include <algorithm>

extern "C" {
#include <port/pg_crc32c.h>
#include <utils/snapmgr.h>
}

namespace tagging {
namespace {

constexpr size_t kCacheLineBytes = 64;

void decode_list(const BlockInPlace& block, std::string_view list, std::vector<Entry>& entries) {
    visit_fragments(block, list, [&](const Fragment& fragment) { decode(fragment, entries); });
}

// Rewrites each block that changes fall into, given the changes in order.
class BlockMerger {
  public:
    BlockMerger(pg::Store& store, TenantId tenant) : store_(store), tenant_(tenant) {}

    void merge(std::string_view list, std::span<const Entry> changes) {
        while (!changes.empty()) {
            if (const std::string position = position_of(list, changes.front());
                !open_ || position > bound_) {
                close();
                open(position);
            }
            const auto end = !bound_.starts_with(list)
                                 ? changes.end()
                                 : std::ranges::partition_point(changes, [&](Entry change) {
                                       return position_of(list, change) <= bound_;
                                   });
            merge_within_block(list, {changes.begin(), end});
            changes = {end, changes.end()};
        }
    }

    void close() {
        if (!std::exchange(open_, false)) {
            return;
        }
        for (; next_fragment_ < fragments_.size(); ++next_fragment_) {
            writer_.add(fragments_[next_fragment_]);
        }
        std::vector<Block> blocks = writer_.finish();
        if (blocks.empty() && stored_) {
            store_.erase(*stored_);
        }
        for (Block& block : blocks) {
            pg::check_for_interrupts();
            // The last keeps the old bound, which spares the table's index an entry.
            const bool last = &block == &blocks.back();
            StoredBlock row{
                {}, tenant_, checksum_of(block.bytes), last ? bound_ : block.bound, std::move(block.bytes),
                {}};
            if (last && stored_) {
                row.place = stored_->place;
                store_.update(row);
            } else {
                store_.insert(row);
            }
        }
    }

  private:
    void open(std::string_view position) {
        stored_ = store_.find<StoredBlock>(pg::Where().is(tenant_).from(position).under(SnapshotSelf));
        open_ = true;
        bound_ = stored_ ? stored_->bound : kLastPosition;
        fragments_.clear();
        next_fragment_ = 0;
        if (stored_) {
            check_block(stored_->bytes, stored_->checksum);
            FragmentReader reader(stored_->bytes);
            for (Fragment fragment; reader.next(fragment);) {
                fragments_.push_back(fragment);
            }
        }
    }

    void merge_within_block(std::string_view list, std::span<const Entry> changes) {
        entries_.clear();
        for (; next_fragment_ < fragments_.size() && fragments_[next_fragment_].list <= list;
             ++next_fragment_) {
            if (const Fragment& fragment = fragments_[next_fragment_]; fragment.list == list) {
                decode(fragment, entries_);
            } else {
                writer_.add(fragment);
            }
        }
        if (entries_.empty()) {
            writer_.add(list, changes);
        } else {
            apply_changes(shape_of(list), entries_, changes);
            writer_.add(list, entries_);
        }
    }

    pg::Store& store_;
    TenantId tenant_;

    bool open_ = false;
    std::optional<StoredBlock> stored_;  // none past the tenant's last block
    std::string bound_;
    std::vector<Fragment> fragments_;
    size_t next_fragment_ = 0;
    std::vector<Entry> entries_;
    BlockWriter writer_;
};

}  // namespace

int32_t checksum_of(std::string_view block) {
    // The sum waits for each word in turn, and would wait for memory as often.
    for (size_t offset = 0; offset < block.size(); offset += kCacheLineBytes) {
        __builtin_prefetch(block.data() + offset);
    }
    pg_crc32c crc = 0;
    INIT_CRC32C(crc);
    COMP_CRC32C(crc, block.data(), block.size());
    FIN_CRC32C(crc);
    return static_cast<int32_t>(crc);
}

void check_block(std::string_view block, int32_t checksum) {
    if (checksum_of(block) != checksum) {
        fail_on_corrupt_index();
    }
}

bool read_entries(pg::Store& store, TenantId tenant, std::string_view list, Entry first, Entry last,
                  std::vector<Entry>& entries, size_t max_blocks) {
    const std::string last_position = position_of(list, last);
    bool complete = true;
    std::string fragments;
    store.scan<BlockInPlace>(
        pg::Where().is(tenant).from(position_of(list, first)), [&](const BlockInPlace& block) {
            complete = max_blocks-- > 0;
            visit_fragments(block, list,
                            [&](const Fragment& fragment) { put_text(fragments, fragment.encoded); });
            return complete && block.bound < last_position;
        });
    if (!complete) {
        return false;
    }
    // Fresh memory costs more than decoding does, so it is asked for once. A number mostly takes a byte or
    // two.
    entries.reserve(entries.size() + (shape_of(list) == Shape::Numbers ? fragments.size() : 0));
    for (ByteReader reader(fragments, fail_on_corrupt_index); !reader.done();) {
        decode({list, reader.text()}, entries);
    }
    entries.erase(std::ranges::upper_bound(entries, last), entries.end());
    entries.erase(entries.begin(), std::ranges::lower_bound(entries, first));
    return true;
}

std::vector<Entry> read_entries_before(pg::Store& store, TenantId tenant, std::string_view list, Entry end,
                                       size_t count) {
    const std::string end_position = position_of(list, end);
    std::vector<Entry> latest_first;
    std::vector<Entry> decoded;
    const auto take = [&](const BlockInPlace& block) {
        decoded.clear();
        decode_list(block, list, decoded);
        latest_first.insert(latest_first.end(),
                            std::make_reverse_iterator(std::ranges::lower_bound(decoded, end)),
                            decoded.rend());
        return latest_first.size() < count;
    };
    store.scan<BlockInPlace>(pg::Where().is(tenant).from(end_position), [&](const BlockInPlace& holding_end) {
        take(holding_end);
        return false;
    });
    if (latest_first.size() < count) {
        store.scan<BlockInPlace>(pg::Where().is(tenant).from(list).before(end_position).backward(), take);
    }
    std::ranges::reverse(latest_first);
    return latest_first;
}

void read_fragments(pg::Store& store, TenantId tenant, std::string_view prefix,
                    const std::function<void(const Fragment&)>& visit) {
    store.scan<BlockInPlace>(pg::Where().is(tenant).from(prefix), [&](const BlockInPlace& block) {
        visit_fragments(block, prefix, std::cref(visit));
        return block.bound.starts_with(prefix);
    });
}

void merge_into_blocks(pg::Store& store, TenantId tenant, Backlog& changes) {
    BlockMerger merger(store, tenant);
    changes.for_each_list({}, [&](std::string_view list, const std::vector<Entry>& entries) {
        pg::check_for_interrupts();
        if (!is_only_logged(list)) {
            merger.merge(list, entries);
        }
    });
    merger.close();
    store.advance();
}

}  // namespace tagging
