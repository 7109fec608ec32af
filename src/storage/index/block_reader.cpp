#include "storage/index/block_reader.h"

#include <algorithm>

namespace tagging {

namespace {

struct OwnedBlock : BlockView {
    std::string memory;

    void assign(const BlockView& block) {
        static_cast<BlockView&>(*this) = block;
        memory.clear();
        memory.reserve(block.bound.size() + block.after.size() + block.bytes.size());
        std::string_view rest = memory.append(block.bound).append(block.after).append(block.bytes);
        for (std::string_view* part : {&bound, &after, &bytes}) {
            *part = rest.substr(0, part->size());
            rest.remove_prefix(part->size());
        }
    }
};

// The processor mostly has this memory in its cache. That of malloc it has not.
std::shared_ptr<OwnedBlock> block_from_pool() {
    constexpr size_t kPooled = 24;
    static std::array<std::shared_ptr<OwnedBlock>, kPooled> pool;
    const auto spare = std::ranges::find_if(pool, [](const auto& copy) { return copy.use_count() <= 1; });
    if (spare == pool.end()) {
        return std::make_shared<OwnedBlock>();
    }
    return *spare ? *spare : *spare = std::make_shared<OwnedBlock>();
}

bool is_in_vocabulary(std::string_view position) {
    return kind_of(position) >= ListKind::Name && kind_of(position) <= ListKind::ShortCompletion;
}

}  // namespace

std::vector<KeptBlocks::Kept>::const_iterator KeptBlocks::first_reaching(std::string_view position) const {
    const uint64_t start = sortable_start_of(position);
    return std::ranges::partition_point(by_bound_, [&](const Kept& kept) {
        return kept.start_of_bound != start ? kept.start_of_bound < start
                                            : order_of(blocks_[kept.block]->bound, position) < 0;
    });
}

BlockCopy KeptBlocks::find(std::string_view position) const {
    const auto found = first_reaching(position);
    return found != by_bound_.end() && blocks_[found->block]->holds(position) ? blocks_[found->block]
                                                                              : nullptr;
}

void KeptBlocks::add(BlockCopy block) {
    constexpr size_t kOverheadBytes = 256;
    bytes_ += kOverheadBytes + block->bound.size() + block->after.size() + block->bytes.size();
    const auto place = first_reaching(block->bound);
    by_bound_.insert(place, {sortable_start_of(block->bound), blocks_.size()});
    blocks_.push_back(std::move(block));
}

pg::Where BlockReader::from(std::string_view position) {
    pg::Where where;
    where.is(tenant_).from(position).near(&hints_[static_cast<size_t>(kind_of(position)) % hints_.size()]);
    return where;
}

BlockReader::Block BlockReader::known_block_at(std::string_view position) {
    const uint64_t start = sortable_start_of(position);
    for (const Latest& latest : std::span(latest_).first(std::min(reads_, latest_.size()))) {
        if (latest.start_of_after <= start && start <= latest.start_of_bound &&
            latest.block->holds(position)) {
            return latest.block;
        }
    }
    return is_in_vocabulary(position) ? kept_.find(position) : nullptr;
}

BlockReader::Block BlockReader::keep(const BlockView& block, bool for_later_calls) {
    check_block(block.bytes, block.checksum);
    const std::shared_ptr<OwnedBlock> copy =
        for_later_calls ? std::make_shared<OwnedBlock>() : block_from_pool();
    copy->assign(block);
    if (for_later_calls) {
        kept_.add(copy);
    } else {
        latest_[reads_++ % latest_.size()] = {sortable_start_of(block.after), sortable_start_of(block.bound),
                                              copy};
    }
    return copy;
}

// The first of the wanted positions that no kept block holds, unless that is far off.
std::optional<std::string> BlockReader::next_to_read(std::string_view bound, NextWanted next_wanted) const {
    for (size_t passed = 0; next_wanted && passed < Batch::kMostBlocks; ++passed) {
        std::optional<std::string> wanted = next_wanted(bound);
        const BlockCopy kept = wanted && is_in_vocabulary(*wanted) ? kept_.find(*wanted) : nullptr;
        if (!kept) {
            return wanted;
        }
        bound = kept->bound;
    }
    return std::nullopt;
}

BlockReader::Batch BlockReader::locate(std::string_view position, NextWanted next_wanted) {
    constexpr int kEntriesWorthOneProbe = 8;
    constexpr int kBoundInIndex = 1;
    Batch batch;
    std::optional<std::string> wanted(position);
    std::string_view taken;  // the last bound of this probe
    int patience = 0;
    auto screen = [&](pg::IndexEntry entry) {
        const std::string_view bound = entry.bytes(kBoundInIndex);
        if (same_text(bound, taken)) {
            if (batch.in_versions.empty() || batch.in_versions.back() != bound) {
                batch.in_versions.emplace_back(bound);
            }
            return pg::Verdict::Fetch;
        }
        if (!wanted || order_of(bound, *wanted) < 0) {
            return wanted && --patience > 0 ? pg::Verdict::Skip : pg::Verdict::Stop;
        }
        patience = kEntriesWorthOneProbe;
        wanted = next_to_read(taken = bound, next_wanted);
        return pg::Verdict::Fetch;
    };
    for (size_t more = 1; wanted && more > 0 && batch.count < batch.places.size(); batch.count += more) {
        taken = {};
        more = store_.relation<BlockView>().locate(
            from(*wanted), std::span(batch.places).subspan(batch.count), pg::Screen(screen));
    }
    return batch;
}

BlockReader::Block BlockReader::read_block_at(std::string_view position, NextWanted next_wanted) {
    Block found = known_block_at(position);
    if (found) {
        return found;
    }
    const auto take = [&](const BlockView& block) {
        if (block.tenant != tenant_) {
            fail_on_corrupt_index();
        }
        Block copy = keep(block, kept_.has_room() && is_in_vocabulary(position) && !kept_.find(block.bound));
        found = !found && copy->holds(position) ? std::move(copy) : std::move(found);
    };
    pg::OpenRelation& table = store_.relation<BlockView>();
    const Batch batch = locate(position, next_wanted);
    const auto places = std::span(batch.places).first(batch.count);
    table.prefetch(places);
    bool met_dead_row = false;
    for (const ItemPointerData place : places) {
        met_dead_row |= store_.visit_at<BlockView>(place, take) == pg::Fetched::Dead;
    }
    for (const std::string& bound :
         std::span(batch.in_versions).first(met_dead_row ? batch.in_versions.size() : 0)) {
        table.mark_dead_entries(pg::Where().is(tenant_, bound));
    }
    // The entry may have been that of a block which the snapshot does not show.
    if (!found) {
        store_.visit_first<BlockView>(from(position), take);
    }
    if (!found) {
        fail_on_corrupt_index();
    }
    return found;
}

bool BlockReader::has_more_than(size_t blocks, std::string_view list, std::string_view first,
                                std::string_view last) {
    return may_have(list) && order_of(block_at(first)->bound, last) < 0 &&
           store_.relation<BlockView>().has_entries(from(first).before(last), blocks);
}

BlockReader::Block BlockReader::next(const BlockView& block) {
    return block.bound != kLastPosition ? block_at(position_after(block.bound)) : nullptr;
}

BlockReader::Block BlockReader::previous(const BlockView& block) {
    return !block.after.empty() ? block_at(block.after) : nullptr;
}

// No text has this byte, and no position has it more often than a last entry's does.
std::string BlockReader::end_of(std::string_view prefix) {
    return is_found_by_prefix(kind_of(prefix)) ? std::string(prefix) + '\xff'
                                               : position_of(prefix, kLastEntry);
}

}  // namespace tagging
