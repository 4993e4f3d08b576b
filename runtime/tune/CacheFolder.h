#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft::runtime {

/// 32 hexadecimal digits that stand for the bytes. It guards against accidents, not against attacks.
std::string digest(std::string_view bytes);

/// Stands for the processor's model and features: code and timings hold only where it is the same.
const std::string& processorIdentity();

/// The whole file, or nothing if it can't be read.
std::optional<std::string> readWholeFile(const std::string& path);

/// Puts the bytes at `path` all at once, or leaves what was there and returns false with errno set.
bool replaceFile(const std::string& path, std::string_view bytes, unsigned mode);

/// A folder of the cache that only this user can write. Each file starts with a line that holds its format
/// and a checksum, and is replaced atomically.
class CacheFolder {
public:
  /// The folder `name` in $WEFT_CACHE or the default cache, made if need be. Nothing if the cache is off,
  /// can't be made or could be written by others; `problem` then says why, unless it is off.
  static std::optional<CacheFolder> open(std::string_view name, std::string* problem = nullptr);

  enum class Status { Missing, Damaged, Newer, Good };
  struct Entry {
    Status status = Status::Missing;
    std::string bytes;
  };

  const std::string& path() const { return path_; }

  /// `format` is the newest that the caller understands.
  Entry read(const std::string& file, unsigned format) const;

  /// Fails, losing nothing, on a full disk and (with EEXIST) over a file of a newer format.
  bool write(const std::string& file, unsigned format, std::string_view bytes) const;

  /// Removes the files used longest ago until the rest fit.
  void trim(std::uint64_t maxBytes) const;

  /// Keeps other processes' Locks out, for reading, merging and writing. Gives up after two seconds.
  class Lock {
  public:
    explicit Lock(const CacheFolder& folder);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

  private:
    int descriptor_;
  };

private:
  explicit CacheFolder(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

}  // namespace weft::runtime
