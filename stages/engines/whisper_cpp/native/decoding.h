// For decoding.patch.

#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace nightscribe {

// The ids of the highest few, best first.
static std::vector<int> likeliest(const std::vector<float> & scores, int count) {
    std::vector<int> ids;
    float lowest = -INFINITY;
    for (int id = 0; id < (int) scores.size(); ++id) {
        if (scores[id] <= lowest && (int) ids.size() == count) continue;
        ids.insert(std::find_if(ids.begin(), ids.end(), [&](int other) { return scores[other] < scores[id]; }), id);
        ids.resize(std::min<size_t>(ids.size(), count));
        lowest = scores[ids.back()];
    }
    return ids;
}

// The validator must know that the text was cut short, so stages/validate/coverage.py has the same rule.
constexpr int LOOP_TOKENS = 48, LOOP_REPEATS = 4;

template <class Token> static bool ends_in_loop(const std::vector<Token> & tokens) {
    const int count = tokens.size();
    const auto is_same = [](const Token & a, const Token & b) { return a.id == b.id; };
    for (int unit = 1; count >= LOOP_TOKENS && unit * LOOP_REPEATS <= count; ++unit) {
        const auto first = tokens.end() - std::max(LOOP_TOKENS, unit * LOOP_REPEATS);
        if (std::equal(first + unit, tokens.end(), first, is_same)) return true;
    }
    return false;
}

}  // namespace nightscribe
