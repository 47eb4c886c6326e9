package dev.weir.spring;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The properties under {@code weir.}, nested as they were written.
 *
 * <p>Spring's binder would drop the colon from {@code tenant:acme}, split {@code 1,000/hour} at its
 * comma, and mix the items of two profiles' lists. Here maps merge across sources, and a list or a
 * value replaces whatever a lower source has in its place.
 */
final class PropertyTree {
  private static final Pattern PART = Pattern.compile("\\[([^\\]]*)]|([^.\\[]+)");

  /** The operator's own JSON, whose keys and types are kept. */
  private static final List<String> BODY = List.of("responses", "body");

  /**
   * Variables that only look like properties: those that Kubernetes sets for a service named
   * weir-redis, say, and the command's WEIR_STORE_MEMORY.
   */
  private static final Pattern NOT_A_PROPERTY =
      Pattern.compile("WEIR_(REDIS|POLICY|STORE)_(PORT|SERVICE)(_.*)?|WEIR_STORE_MEMORY");

  private static final Set<String> BY_PLAN = Set.of("limit", "per");
  private static final List<String> DASHED =
      List.of(
          ("redis-prefix redis-timeout before-security trusted-proxies address-header ipv6-prefix"
                  + " upgrade-url cors-origins on-demand refund-on on-store-failure"
                  + " follow-upstream max-pause max-hold store-table store-timeout retry-up-to")
              .split(" "));

  private PropertyTree() {}

  /** Variables and system properties are shared with other programs, so only known roots count. */
  static Map<String, Object> read(ConfigurableEnvironment environment, List<String> roots) {
    List<PropertySource<?>> lowestFirst = new ArrayList<>();
    environment.getPropertySources().forEach(source -> lowestFirst.add(0, source));
    Map<String, Object> tree = new LinkedHashMap<>();
    for (PropertySource<?> source : lowestFirst) {
      if (source instanceof EnumerablePropertySource<?> listed) {
        boolean variables = source instanceof SystemEnvironmentPropertySource;
        Map<String, Object> layer = layer(environment, listed, variables);
        if (variables
            || source
                .getName()
                .equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME)) {
          layer.keySet().retainAll(roots);
        }
        merge(tree, layer, variables);
      }
    }
    return tree;
  }

  static boolean isList(Map<String, Object> map) {
    return map.containsKey("0");
  }

  @SuppressWarnings("unchecked") // Every map in the tree is made here.
  static Map<String, Object> asMap(Object node) {
    return (Map<String, Object>) node;
  }

  private static Map<String, Object> layer(
      ConfigurableEnvironment environment, EnumerablePropertySource<?> source, boolean variables) {
    Map<String, Object> layer = new LinkedHashMap<>();
    for (String name : source.getPropertyNames()) {
      boolean isVariable = variables && name.startsWith("WEIR_");
      if (isVariable ? !NOT_A_PROPERTY.matcher(name).matches() : name.startsWith("weir.")) {
        Object value = source.getProperty(name);
        String rest = name.substring("weir.".length());
        List<String> path = isVariable ? variablePath(rest) : path(rest);
        if (isInBody(path) && path.size() > BODY.size() && !(value instanceof CharSequence)) {
          put(layer, path, value);
        } else {
          putText(
              layer, path, value == null ? "" : environment.resolvePlaceholders(value.toString()));
        }
      }
    }
    return layer;
  }

  private static List<String> path(String name) {
    List<String> path = new ArrayList<>();
    for (Matcher part = PART.matcher(name); part.find(); ) {
      boolean inCallersKey =
          path.size() == 4 && path.get(0).equals("rules") && BY_PLAN.contains(path.get(2));
      if (part.group(1) != null) {
        path.add(part.group(1));
      } else if (inCallersKey) {
        path.set(3, path.get(3) + "." + part.group(2));
      } else {
        path.add(isChosenName(path) || isInBody(path) ? part.group(2) : dashed(part.group(2)));
      }
    }
    return path;
  }

  /** Takes both ON_DEMAND and Spring's ONDEMAND. */
  private static List<String> variablePath(String name) {
    String text = "_" + name.toLowerCase(Locale.ROOT) + "_";
    for (String key : DASHED) {
      text = text.replace("_" + key.replace('-', '_') + "_", "_" + key + "_");
    }
    return Arrays.stream(text.split("_"))
        .filter(s -> !s.isEmpty())
        .map(PropertyTree::dashed)
        .toList();
  }

  private static boolean isChosenName(List<String> parents) {
    return parents.size() % 2 == 1 && Set.of("rules", "upstreams").contains(parents.get(0));
  }

  private static boolean isInBody(List<String> path) {
    return path.size() >= BODY.size() && path.subList(0, BODY.size()).equals(BODY);
  }

  private static String dashed(String key) {
    return spelledLike(key, DASHED.stream());
  }

  private static String spelledLike(String key, Stream<String> known) {
    return known
        .filter(other -> squash(other).equalsIgnoreCase(squash(key)))
        .findFirst()
        .orElse(key);
  }

  private static String squash(String key) {
    return key.replaceAll("[-_.]", "");
  }

  private static void putText(Map<String, Object> tree, List<String> path, String text) {
    List<String> items = CommaLists.split(path, text);
    Map<String, Object> list = new LinkedHashMap<>();
    items.forEach(item -> list.put(Integer.toString(list.size()), item));
    put(tree, path, items.size() > 1 ? list : text);
  }

  private static void put(Map<String, Object> tree, List<String> path, @Nullable Object value) {
    if (path.size() == 1) {
      tree.put(path.get(0), value);
    } else if (path.size() > 1) {
      Object child =
          tree.compute(path.get(0), (key, old) -> old instanceof Map ? old : new LinkedHashMap<>());
      put(asMap(child), path.subList(1, path.size()), value);
    }
  }

  private static void merge(Map<String, Object> lower, Map<String, Object> upper, boolean loosely) {
    upper.forEach(
        (given, value) -> {
          String key = loosely ? spelledLike(given, lower.keySet().stream()) : given;
          Object old = lower.get(key);
          if (old instanceof Map
              && value instanceof Map
              && !isList(asMap(old))
              && !isList(asMap(value))) {
            merge(asMap(old), asMap(value), loosely);
          } else {
            lower.put(key, value);
          }
        });
  }
}
