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

BlockReader::Block BlockReader::block_at(std::string_view position) {
    if (Block kept = is_in_vocabulary(position) ? kept_.find(position) : nullptr) {
        return kept;
    }
    for (size_t age = 1; age <= std::min(reads_, latest_.size()); ++age) {
        if (const Block& block = latest_[(reads_ - age) % latest_.size()]; block->holds(position)) {
            return block;
        }
    }
    const bool keeps = kept_.has_room() && is_in_vocabulary(position);
    std::shared_ptr<OwnedBlock> found;
    store_.visit_first<BlockView>(from(position), [&](const BlockView& block) {
        check_block(block.bytes, block.checksum);
        found = keeps ? std::make_shared<OwnedBlock>() : block_from_pool();
        found->assign(block);
    });
    if (!found || !found->holds(position)) {
        fail_on_corrupt_index();
    }
    if (keeps) {
        kept_.add(found);
        return found;
    }
    return latest_[reads_++ % latest_.size()] = std::move(found);
}

void BlockReader::visit_near(const std::string& position,
                             const std::function<bool(const BlockView&)>& visit) {
    constexpr int kEntriesWorthOneProbe = 8;
    constexpr int kBoundInIndex = 1;
    int patience = kEntriesWorthOneProbe;
    store_.scan<BlockView>(
        from(position),
        [&](pg::IndexEntry entry) {
            return order_of(position, entry.bytes(kBoundInIndex)) <= 0 ? pg::Verdict::Fetch
                   : --patience > 0                                    ? pg::Verdict::Skip
                                                                       : pg::Verdict::Stop;
        },
        [&](const BlockView& block) {
            check_block(block.bytes, block.checksum);
            patience += kEntriesWorthOneProbe;
            return block.holds(position) && visit(block);
        });
}

bool BlockReader::has_more_than(size_t blocks, std::string_view list, std::string_view first,
                                std::string_view last) {
    return may_have(list) && order_of(block_at(first)->bound, last) < 0 &&
           store_.relation<BlockView>().has_entries(from(first).before(last), blocks);
}

BlockReader::Block BlockReader::next(const BlockView& block) {
    return block.bound != kLastPosition ? block_at(std::string(block.bound) + '\0') : nullptr;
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
