// The benchmark's timed loop. Python loads it, so that no figure includes the interpreter.

#include <libpq-fe.h>

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct Call {
    PGconn* connection;
    const char* statement;  // its name if prepared, else its text
    bool prepared;
    int parameter_count;
    const char** parameters;
};

namespace {

using Clock = std::chrono::steady_clock;
using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

PGresult* send(const Call& call) {
    if (call.prepared)
        return PQexecPrepared(call.connection, call.statement, call.parameter_count, call.parameters, nullptr,
                              nullptr, 0);
    return PQexecParams(call.connection, call.statement, call.parameter_count, nullptr, call.parameters,
                        nullptr, nullptr, 0);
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

}  // namespace

// Makes each call once, in order, until the time is up, and then reports the seconds and the answer of each.
// If a call fails, it reports nothing and returns that call's connection.
extern "C" PGconn* time_calls(const Call* calls, size_t count, double seconds, void (*report_seconds)(double),
                              void (*report_answer)(const char*)) {
    std::vector<std::pair<double, std::string>> done;
    const auto start = Clock::now();
    for (const Call& call : std::span(calls, count)) {
        const auto sent = Clock::now();
        const Result result(send(call), PQclear);
        const double latency = seconds_since(sent);
        const ExecStatusType status = PQresultStatus(result.get());
        if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK)
            return call.connection;
        done.emplace_back(latency, text_of(result));
        if (seconds_since(start) > seconds)
            break;
    }
    for (const auto& [latency, answer] : done) {
        report_seconds(latency);
        report_answer(answer.c_str());
    }
    return nullptr;
}
