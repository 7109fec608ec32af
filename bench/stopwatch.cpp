// The benchmark's timed loop. Python loads it, so that no figure includes the interpreter.

#include <hiredis/hiredis.h>
#include <libpq-fe.h>

#include <chrono>
#include <memory>
#include <span>
#include <string>

// A statement and its parameters, or the words of a Redis command.
struct Call {
    int length;
    const char** words;
};

// Goes round the calls at least `least` and at most `most` times in all, stopping between those when the
// time is up.
struct Job {
    const Call* calls;
    long call_count;
    long least;
    long most;
    double seconds;
    double* latencies;                      // in seconds, with room for `most`
    void (*on_answer)(const char* answer);  // gets each call's first answer; may be null
};

namespace {

using Clock = std::chrono::steady_clock;
using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;
using Reply = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

bool failed(const Result& result) {
    return PQresultStatus(result.get()) != PGRES_TUPLES_OK;
}

bool failed(const Reply& reply) {
    return !reply || reply->type == REDIS_REPLY_ERROR;
}

std::string text_of(const Result& result) {
    std::string text;
    const int columns = PQnfields(result.get());
    for (int row = 0; row < PQntuples(result.get()); ++row) {
        for (int column = 0; column < columns; ++column)
            text.append(PQgetvalue(result.get(), row, column)).push_back(column + 1 < columns ? '\t' : '\n');
    }
    return text;
}

// A row for each member and its score.
std::string text_of(const Reply& reply) {
    std::string text;
    bool is_score = false;
    for (const redisReply* element : std::span(reply->element, reply->elements)) {
        text.append(element->str, element->len).push_back(is_score ? '\n' : '\t');
        is_score = !is_score;
    }
    return text;
}

// Returns the number of calls made, or -1 if one failed.
long run(const Job& job, auto send) {
    const auto start = Clock::now();
    long done = 0;
    for (; done < job.most && (done < job.least || seconds_since(start) < job.seconds); ++done) {
        const auto sent = Clock::now();
        const auto response = send(job.calls[done % job.call_count]);
        job.latencies[done] = seconds_since(sent);
        if (failed(response))
            return -1;
        if (job.on_answer && done < job.call_count)
            job.on_answer(text_of(response).c_str());
    }
    return done;
}

}  // namespace

extern "C" long time_prepared(PGconn* connection, const Job* job) {
    return run(*job, [connection](const Call& call) {
        return Result(
            PQexecPrepared(connection, call.words[0], call.length - 1, call.words + 1, nullptr, nullptr, 0),
            PQclear);
    });
}

extern "C" long time_unprepared(PGconn* connection, const Job* job) {
    return run(*job, [connection](const Call& call) {
        return Result(PQexecParams(connection, call.words[0], call.length - 1, nullptr, call.words + 1,
                                   nullptr, nullptr, 0),
                      PQclear);
    });
}

extern "C" long time_redis(const char* socket, const Job* job) {
    const std::unique_ptr<redisContext, decltype(&redisFree)> redis(redisConnectUnix(socket), redisFree);
    if (!redis || redis->err)
        return -1;
    return run(*job, [&redis](const Call& call) {
        return Reply(
            static_cast<redisReply*>(redisCommandArgv(redis.get(), call.length, call.words, nullptr)),
            freeReplyObject);
    });
}
