package example.plain;

import dev.weir.Weir;
import dev.weir.http.Guard;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.ServletContext;
import java.nio.file.Path;

/** The filter without Spring, as docs/guides/spring.md shows it. */
final class Servlets {
  private Servlets() {}

  static void register(ServletContext context) {
    Guard guard = Guard.builder(Weir.inMemory()).watch(Path.of("weir.yaml")).build();
    var filter = context.addFilter("weir", new WeirFilter(guard));
    filter.setAsyncSupported(true);
    filter.addMappingForUrlPatterns(null, true, "/*");
  }
}
