#pragma once
#pragma GCC system_header

__device__ int tickets_taken;
inline __device__ int take_tickets(int count) { return tickets_taken += count; }
