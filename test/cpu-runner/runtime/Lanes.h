// Iteration over a mask of warp lanes.
#ifndef CPU_RUNNER_LANES_H
#define CPU_RUNNER_LANES_H

#include <bit>

namespace cpu_runner {

template <class Visitor> void forEachLane(unsigned Lanes, Visitor Visit) {
  for (; Lanes != 0; Lanes &= Lanes - 1)
    Visit(unsigned(std::countr_zero(Lanes)));
}

} // namespace cpu_runner

#endif
