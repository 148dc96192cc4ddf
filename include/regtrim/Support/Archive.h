// Turns plain values into bytes and back. The bytes are for the same build of
// regtrim, so the format has no names and no defaults.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <bit>
#include <optional>
#include <string>
#include <utility>

/// Lets archives hold a struct. It stops compiling when the struct gains or
/// loses a field, so none is left out unnoticed.
#define REGTRIM_FIELDS(Type, ...)                                              \
  template <typename Archive>                                                  \
  void transferFields(Archive &Stream, Type &Whole) {                          \
    auto &[__VA_ARGS__] = Whole;                                               \
    Stream(__VA_ARGS__);                                                       \
  }

namespace regtrim {

class ArchiveWriter {
public:
  template <typename... Types> void operator()(const Types &...Values) {
    (put(Values), ...);
  }
  const std::string &plain() const { return Bytes; }
  /// Compressed, which adds a checksum.
  std::string finish() const;

private:
  void putNumber(uint64_t Number);
  void put(const std::string &Text);
  void put(double Number) { putNumber(std::bit_cast<uint64_t>(Number)); }
  template <typename A, typename B> void put(const std::pair<A, B> &Both) {
    (*this)(Both.first, Both.second);
  }
  template <typename T> void put(const std::optional<T> &Value) {
    putNumber(Value.has_value());
    if (Value)
      put(*Value);
  }
  template <typename T> void put(const T &Value) {
    if constexpr (std::is_scalar_v<T>) {
      putNumber(static_cast<uint64_t>(Value));
    } else if constexpr (requires { Value.begin(); }) {
      putNumber(Value.size());
      for (const auto &Element : Value)
        put(Element);
    } else {
      transferFields(*this, const_cast<T &>(Value));
    }
  }

  std::string Bytes;
};

class ArchiveReader {
public:
  explicit ArchiveReader(llvm::StringRef Archive);
  template <typename... Types> void operator()(Types &...Values) {
    (get(Values), ...);
  }
  bool readExactlyAll() const { return !Failed && Position == Bytes.size(); }

private:
  uint64_t getNumber();
  /// Of things that take at least a byte each.
  size_t getCount();
  void get(std::string &Text);
  void get(double &Number) { Number = std::bit_cast<double>(getNumber()); }
  template <typename A, typename B> void get(std::pair<A, B> &Both) {
    (*this)(Both.first, Both.second);
  }
  template <typename T> void get(std::optional<T> &Value) {
    Value.reset();
    if (getNumber())
      get(Value.emplace(T{}));
  }
  template <typename T> void get(T &Value) {
    if constexpr (std::is_scalar_v<T>) {
      Value = static_cast<T>(getNumber());
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (size_t Left = getCount(); Left && !Failed; --Left) {
        typename T::key_type Key{};
        get(Key);
        get(Value[Key]);
      }
    } else if constexpr (requires { Value.begin(); }) {
      for (size_t Left = getCount(); Left && !Failed; --Left) {
        typename T::value_type Element{};
        get(Element);
        Value.insert(Value.end(), std::move(Element));
      }
    } else {
      transferFields(*this, Value);
    }
  }

  std::string Bytes;
  size_t Position = 0;
  bool Failed = false;
};

template <typename T> std::string archive(const T &Value) {
  ArchiveWriter Out;
  Out(Value);
  return Out.finish();
}

/// Absent if \p Archive is damaged.
template <typename T> std::optional<T> unarchive(llvm::StringRef Archive) {
  ArchiveReader In(Archive);
  T Value{};
  In(Value);
  return In.readExactlyAll() ? std::optional(std::move(Value)) : std::nullopt;
}

} // namespace regtrim
