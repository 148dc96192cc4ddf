#pragma once

template <class T>
struct Moments {
  __device__ T product(const T* q) const {
    const T first = q[0] * q[1] + q[2] * q[3] + q[4] * q[5];

    const T second = q[0] * q[2] + q[1] * q[4] + q[3] * q[6];
    return first - second;
  }
};
