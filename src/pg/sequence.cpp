#include "pg/sequence.h"

#include <algorithm>

extern "C" {
#include <access/htup_details.h>
#include <access/relation.h>
#include <access/xact.h>
#include <access/xlog.h>
#include <access/xloginsert.h>
#include <catalog/pg_sequence.h>
#include <commands/sequence.h>
#include <storage/bufmgr.h>
#include <tcop/utility.h>
#include <utils/rel.h>
#include <utils/syscache.h>
}

namespace tagging::pg {
namespace {

// One WAL record covers this many further numbers, as with nextval.
constexpr int64_t kNumbersLoggedAhead = 32;

// A sequence's one page, locked. Use it inside pg::call: after an error the server releases it.
class SequencePage {
  public:
    SequencePage(Oid sequence, bool to_write)
        : relation_(relation_open(sequence, to_write ? RowExclusiveLock : AccessShareLock)) {
        if (relation_->rd_rel->relkind != RELKIND_SEQUENCE) {
            elog(ERROR, "\"%s\" is not a sequence", RelationGetRelationName(relation_));
        }
        if (to_write) {
            PreventCommandIfReadOnly("nextval()");
            // Only a transaction with an id flushes its WAL at commit.
            GetTopTransactionId();
        }
        buffer_ = ReadBuffer(relation_, 0);
        LockBuffer(buffer_, to_write ? BUFFER_LOCK_EXCLUSIVE : BUFFER_LOCK_SHARE);
        page_ = BufferGetPage(buffer_);
        ItemId item = PageGetItemId(page_, FirstOffsetNumber);
        tuple_.t_data = reinterpret_cast<HeapTupleHeader>(PageGetItem(page_, item));
        tuple_.t_len = ItemIdGetLength(item);
        state_ = reinterpret_cast<Form_pg_sequence_data>(GETSTRUCT(&tuple_));
    }

    void close() {
        UnlockReleaseBuffer(buffer_);
        relation_close(relation_, NoLock);
    }

    [[nodiscard]] int64_t last_drawn() const { return state_->last_value - (state_->is_called ? 0 : 1); }
    [[nodiscard]] XLogRecPtr last_change() const { return BufferGetLSNAtomic(buffer_); }

    // Recovery starts at the last checkpoint, so an older record does not cover any number.
    [[nodiscard]] bool next_is_logged() const {
        return state_->is_called && state_->log_cnt > 0 && PageGetLSN(page_) > GetRedoRecPtr();
    }

    void take_logged_number() {
        MarkBufferDirty(buffer_);
        ++state_->last_value;
        --state_->log_cnt;
    }

    // Recovery will set the sequence to `last + ahead`.
    void set_and_log(int64_t last, int64_t ahead) {
        START_CRIT_SECTION();
        MarkBufferDirty(buffer_);
        state_->last_value = last + ahead;
        state_->log_cnt = 0;
        state_->is_called = true;
        if (RelationNeedsWAL(relation_)) {
            xl_seq_rec record{};
            auto& [file] = record;  // its one field has another name from PostgreSQL 16 on
            ForkNumber fork = MAIN_FORKNUM;
            BlockNumber block = 0;
            BufferGetTag(buffer_, &file, &fork, &block);
            XLogBeginInsert();
            XLogRegisterBuffer(0, buffer_, REGBUF_WILL_INIT);
            XLogRegisterData(reinterpret_cast<char*>(&record), sizeof record);
            XLogRegisterData(reinterpret_cast<char*>(tuple_.t_data), tuple_.t_len);
            const XLogRecPtr end = XLogInsert(RM_SEQ_ID, XLOG_SEQ_LOG);
            PageSetLSN(page_, end);
        }
        state_->last_value = last;
        state_->log_cnt = ahead;
        END_CRIT_SECTION();
    }

  private:
    Relation relation_;
    Buffer buffer_ = InvalidBuffer;
    Page page_ = nullptr;
    HeapTupleData tuple_{};
    Form_pg_sequence_data state_ = nullptr;
};

template <typename Use>
auto on_page_of(Oid sequence, bool to_write, Use use) {
    return call([&] {
        SequencePage page(sequence, to_write);
        const auto result = use(page);
        page.close();
        return result;
    });
}

int64_t maximum_of(Oid sequence) {
    return call([&] {
        HeapTuple row = SearchSysCache1(SEQRELID, ObjectIdGetDatum(sequence));
        if (!HeapTupleIsValid(row)) {
            elog(ERROR, "cache lookup failed for sequence %u", sequence);
        }
        const int64_t maximum = reinterpret_cast<Form_pg_sequence>(GETSTRUCT(row))->seqmax;
        ReleaseSysCache(row);
        return maximum;
    });
}

}  // namespace

Sequence::Sequence(const char* name) : oid_(internal_relation(name)) {
    if (!OidIsValid(oid_)) {
        throw Error(sqlstate::kNotReady,
                    concat("sequence \"", kInternalSchema, ".", name, "\" does not exist"));
    }
}

int64_t Sequence::next() const {
    const int64_t maximum = maximum_of(oid_);
    return on_page_of(oid_, true, [&](SequencePage& page) {
        const int64_t last = page.last_drawn();
        if (last >= maximum) {
            ereport(ERROR, errcode(ERRCODE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED),
                    errmsg("a sequence of the tagging service has reached its maximum value"));
        }
        if (page.next_is_logged()) {
            page.take_logged_number();
        } else {
            page.set_and_log(last + 1, std::min(kNumbersLoggedAhead, maximum - last - 1));
        }
        return last + 1;
    });
}

void Sequence::set(int64_t last) const {
    on_page_of(oid_, true, [&](SequencePage& page) {
        page.set_and_log(last, 0);
        return true;
    });
}

void Sequence::advance_to(int64_t last) const {
    on_page_of(oid_, true, [&](SequencePage& page) {
        page.set_and_log(std::max(last, page.last_drawn()), 0);
        return true;
    });
}

int64_t Sequence::last_drawn() const {
    return on_page_of(oid_, false, [](const SequencePage& page) { return page.last_drawn(); });
}

XLogRecPtr Sequence::last_change() const {
    return on_page_of(oid_, false, [](const SequencePage& page) { return page.last_change(); });
}

void make_drawn_numbers_durable() {
    call([] {
        XLogFlush(XactLastRecEnd);
        ForceSyncCommit();
    });
}

}  // namespace tagging::pg
