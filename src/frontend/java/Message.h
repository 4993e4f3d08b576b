#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// What weft and its JVM say to each other: numbers of 32 bits, the highest byte first, and bytes after their
/// count. Message.java has the same for Java.
namespace weft::java {

class MessageWriter {
public:
  MessageWriter& number(std::size_t value);
  MessageWriter& text(std::string_view value);
  MessageWriter& texts(const std::vector<std::string>& values);
  const std::string& bytes() const { return bytes_; }

private:
  std::string bytes_;
};

class MessageReader {
public:
  explicit MessageReader(std::string bytes) : bytes_(std::move(bytes)) {}

  std::uint32_t number();
  std::string text();
  std::vector<std::string> texts();

private:
  const char* take(std::size_t count);

  std::string bytes_;
  std::size_t at_ = 0;
};

}  // namespace weft::java
