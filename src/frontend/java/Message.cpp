#include "frontend/java/Message.h"

#include <arpa/inet.h>

#include <cstring>
#include <stdexcept>
#include <utility>

namespace weft::java {

MessageWriter& MessageWriter::number(std::size_t value) {
  const std::uint32_t ordered = htonl(static_cast<std::uint32_t>(value));
  bytes_.append(reinterpret_cast<const char*>(&ordered), sizeof ordered);
  return *this;
}

MessageWriter& MessageWriter::text(std::string_view value) {
  number(value.size()).bytes_ += value;
  return *this;
}

MessageWriter& MessageWriter::texts(const std::vector<std::string>& values) {
  number(values.size());
  for (const std::string& value : values) text(value);
  return *this;
}

const char* MessageReader::take(std::size_t count) {
  if (count > bytes_.size() - at_) throw std::logic_error("the Java front end's answer ends too early");
  return bytes_.data() + std::exchange(at_, at_ + count);
}

std::uint32_t MessageReader::number() {
  std::uint32_t ordered = 0;
  std::memcpy(&ordered, take(sizeof ordered), sizeof ordered);
  return ntohl(ordered);
}

std::string MessageReader::text() {
  const std::size_t size = number();
  return {take(size), size};
}

std::vector<std::string> MessageReader::texts() {
  std::vector<std::string> values(number());
  for (std::string& value : values) value = text();
  return values;
}

}  // namespace weft::java
