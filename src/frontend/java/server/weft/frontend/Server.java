package weft.frontend;

import java.io.EOFException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import javax.tools.ToolProvider;

/** Answers weft's requests on standard input and output, until weft closes them. See Jvm.h for the other side. */
public final class Server {
  /** javac and the lowering recurse once for each operand of a long sum. */
  private static final long STACK_BYTES = 1L << 30;

  private Server() {}

  public static void main(String[] arguments) {
    Message.Channel channel = new Message.Channel();
    // An annotation processor may print.
    System.setOut(System.err);
    new Thread(null, () -> serve(channel), "weft", STACK_BYTES).start();
  }

  private static void serve(Message.Channel channel) {
    try {
      boolean hasCompiler = ModuleLayer.boot().findModule("jdk.compiler").isPresent();
      Sources sources = hasCompiler ? new Sources(ToolProvider.getSystemJavaCompiler()) : null;
      while (true) {
        Message.In request = channel.receive();
        channel.send(hasCompiler ? answer(request, sources) : new Message.Out().text("no compiler"));
      }
    } catch (EOFException ended) {
      Runtime.getRuntime().halt(0);
    } catch (IOException broken) {
      Runtime.getRuntime().halt(1);
    }
  }

  private static Message.Out answer(Message.In request, Sources sources) {
    try {
      String verb = request.text();
      sources.update(request);
      Message.Out answer = new Message.Out().text("done");
      if (verb.equals("parse")) {
        new Parse(sources).answer(request, answer);
      } else {
        new Build(sources).answer(request, answer);
      }
      return answer;
    } catch (Mistake mistake) {
      return new Message.Out().text("mistake").text(mistake.getMessage()).text(mistake.help);
    } catch (IOException failure) {
      return new Message.Out().text("mistake").text(failure.toString()).text("");
    } catch (RuntimeException | ReflectiveOperationException | Error fault) {
      StringWriter trace = new StringWriter();
      fault.printStackTrace(new PrintWriter(trace));
      return new Message.Out().text("fault").text(trace.toString());
    }
  }
}
