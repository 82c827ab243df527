// For beam_search.patch.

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

}  // namespace nightscribe
