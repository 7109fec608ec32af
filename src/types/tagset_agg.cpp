// The aggregate tagset_agg.
#include "core/names/name.h"
#include "types/tagset.h"

extern "C" {
#include <lib/stringinfo.h>
}

namespace tagging::types {

namespace {

// The state: slugs, each ended by a zero byte. It is in server memory, which hash aggregation measures.
class Gathered {
  public:
    // The state in the first argument, or a new one.
    static Gathered& of(FunctionCallInfo fcinfo) {
        if (!PG_ARGISNULL(0)) {
            return *reinterpret_cast<Gathered*>(PG_GETARG_POINTER(0));
        }
        MemoryContext context = nullptr;
        if (AggCheckCallContext(fcinfo, &context) == 0) {
            throw Error(sqlstate::kInternal, "tagset_agg support function called outside an aggregate");
        }
        return in(context);
    }

    static Gathered& in(MemoryContext context) {
        return *pg::call([&] {
            // initStringInfo would take a kilobyte for every group.
            constexpr int kFirstBytes = 64;
            auto* state = static_cast<Gathered*>(MemoryContextAllocZero(context, sizeof(Gathered)));
            state->slugs_.data = static_cast<char*>(MemoryContextAllocZero(context, kFirstBytes));
            state->slugs_.maxlen = kFirstBytes;
            return state;
        });
    }

    void add(const std::string& slug) {
        append(slug);
        drop_repeats_if_grown();
    }

    void add(TagSet set) {
        append(set);
        drop_repeats_if_grown();
    }

    [[nodiscard]] std::string stored_set() const {
        TagSetBuilder builder;
        for (const char* at = slugs_.data; at != slugs_.data + slugs_.len;) {
            const std::string_view slug = at;
            builder.add_slug(std::string(slug));
            at += slug.size() + 1;
        }
        return builder.finish();
    }

  private:
    void append(const std::string& slug) {
        pg::call([&] { appendBinaryStringInfo(&slugs_, slug.c_str(), static_cast<int>(slug.size()) + 1); });
    }

    void append(TagSet set) {
        for (const packed::Tag& tag : set) {
            append(tag.slug());
        }
    }

    void drop_repeats_if_grown() {
        constexpr int kSlackBytes = 1000;
        if (slugs_.len > 2 * distinct_bytes_ + kSlackBytes) {
            const std::string stored = stored_set();
            resetStringInfo(&slugs_);
            append(TagSet(stored));
            distinct_bytes_ = slugs_.len;
        }
    }

    StringInfoData slugs_;
    int distinct_bytes_;
};

}  // namespace

TAGGING_FUNCTION(tagset_agg_name) {
    Gathered& state = Gathered::of(fcinfo);
    if (const std::string_view name = PG_ARGISNULL(1) ? "" : pg::bytes_of(PG_GETARG_DATUM(1));
        !is_blank(name)) {
        state.add(slug_of(name));
    }
    PG_RETURN_POINTER(&state);
}

TAGGING_FUNCTION(tagset_agg_set) {
    Gathered& state = Gathered::of(fcinfo);
    if (!PG_ARGISNULL(1)) {
        state.add(tagset_of(PG_GETARG_DATUM(1)));
    }
    PG_RETURN_POINTER(&state);
}

TAGGING_FUNCTION(tagset_agg_combine) {
    if (PG_ARGISNULL(1)) {
        fcinfo->isnull = PG_ARGISNULL(0);
        return PG_GETARG_DATUM(0);
    }
    Gathered& state = Gathered::of(fcinfo);
    state.add(TagSet(reinterpret_cast<Gathered*>(PG_GETARG_POINTER(1))->stored_set()));
    PG_RETURN_POINTER(&state);
}

// Also serializes the state.
TAGGING_FUNCTION(tagset_agg_final) {
    return pg::varlena_datum(Gathered::of(fcinfo).stored_set());
}

TAGGING_FUNCTION(tagset_agg_deserialize) {
    Gathered& state = Gathered::in(CurrentMemoryContext);
    state.add(tagset_of(PG_GETARG_DATUM(0)));
    PG_RETURN_POINTER(&state);
}

}  // namespace tagging::types
