#pragma once

#include <sys/types.h>

#include <string>

#include "frontend/java/Message.h"

namespace weft::java {

/// The `java` of $JAVA_HOME, or else of $PATH.
std::string launcherPath();
/// The jar that woven Java code uses; empty if this installation has none.
std::string runtimeJarPath();

/// A JVM that runs server/weft/frontend/Server.java, so that javac starts only once. It ends with this
/// object, or with weft.
class Jvm {
public:
  /// Throws Error if there is no JDK, or weft was built without one.
  Jvm();
  Jvm(const Jvm&) = delete;
  Jvm& operator=(const Jvm&) = delete;
  ~Jvm();

  /// Throws Error for a mistake in the flags.
  MessageReader ask(const MessageWriter& request);

private:
  void send(std::string_view bytes);
  std::string receive(std::size_t count);
  [[noreturn]] void reportEnd() const;

  pid_t process_ = 0;
  int socket_ = -1;
  bool hasAnswered_ = false;
};

}  // namespace weft::java
