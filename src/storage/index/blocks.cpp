#include "storage/index/blocks.h"

#include <algorithm>

extern "C" {
#include <port/pg_crc32c.h>
#include <utils/snapmgr.h>
}

namespace tagging {
namespace {

// Rewrites each block that changes fall into, given the changes in order.
class BlockMerger {
  public:
    BlockMerger(pg::Store& store, TenantId tenant) : store_(store), tenant_(tenant) {}

    void merge(std::string_view list, std::span<const Entry> changes) {
        constexpr size_t kMaxBlocksInMemory = 1024;
        if (list == last_list_ || writer_.full_blocks() > kMaxBlocksInMemory) {
            finish();
        }
        last_list_ = list;
        while (!changes.empty()) {
            const std::string position = position_of(list, changes.front());
            while (stored_ && position > stored_->bound) {
                close();
            }
            if (!stored_) {
                open(position);
                after_ = stored_->after;
            }
            const auto end = !stored_->bound.starts_with(list)
                                 ? changes.end()
                                 : std::ranges::partition_point(changes, [&](Entry change) {
                                       return position_of(list, change) <= stored_->bound;
                                   });
            merge_within_block(list, {changes.begin(), end});
            changes = {end, changes.end()};
        }
    }

    void finish() {
        while (stored_) {
            close();
        }
        store_.advance();
    }

  private:
    void open(std::string_view position) {
        stored_ = store_.find<StoredBlock>(pg::Where().is(tenant_).from(position).under(SnapshotSelf));
        if (!stored_ || !stored_->holds(position)) {
            fail_on_corrupt_index();
        }
        check_block(stored_->bytes, stored_->checksum);
        fragments_.clear();
        next_fragment_ = 0;
        FragmentReader reader(stored_->bytes);
        for (Fragment fragment; reader.next(fragment);) {
            fragments_.push_back(fragment);
        }
    }

    // Writes the open block. If too little of it is left, joins that to the next block, which is then open.
    void close() {
        for (; next_fragment_ < fragments_.size(); ++next_fragment_) {
            writer_.add(fragments_[next_fragment_]);
        }
        constexpr double kTooLittle = 0.45;
        constexpr double kEnoughOnceJoined = 0.9;
        if (writer_.fills_less_than(after_ == stored_->after ? kTooLittle : kEnoughOnceJoined) &&
            stored_->bound != kLastPosition) {
            store_.erase(*stored_);
            return open(position_after(stored_->bound));
        }
        std::vector<Block> blocks = writer_.finish();
        blocks.resize(std::max<size_t>(blocks.size(), 1));
        // The last keeps the old bound, which spares the table's index an entry.
        blocks.back().bound = stored_->bound;
        for (Block& block : blocks) {
            pg::check_for_interrupts();
            BlockView row{{stored_->place}, tenant_,     checksum_of(block.bytes),
                          block.bound,      block.bytes, after_};
            &block == &blocks.back() ? store_.update(row) : store_.insert(row);
            after_ = std::move(block.bound);
        }
        stored_.reset();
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
    std::string last_list_;

    std::optional<StoredBlock> stored_;  // the open block
    std::string after_;                  // the bound before all that the writer has
    std::vector<Fragment> fragments_;
    size_t next_fragment_ = 0;
    std::vector<Entry> entries_;
    BlockWriter writer_;
};

}  // namespace

int32_t checksum_of(std::string_view block) {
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

void start_blocks(pg::Store& store, TenantId tenant) {
    BlockView empty{{}, tenant, checksum_of({}), kLastPosition, {}, {}};
    store.insert(empty);
    store.advance();
}

ListKinds merge_into_blocks(pg::Store& store, TenantId tenant, ChangeSorter& changes) {
    BlockMerger merger(store, tenant);
    ListKinds kinds = 0;
    changes.take_lists([&](std::string_view list, std::span<const Entry> entries) {
        merger.merge(list, entries);
        kinds |= bit_for(kind_of(list));
    });
    merger.finish();
    return kinds;
}

}  // namespace tagging
