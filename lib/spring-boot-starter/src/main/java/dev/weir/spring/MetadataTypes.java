package dev.weir.spring;

import java.time.Duration;
import java.util.List;

/**
 * The keys of a rule and of an upstream. The configuration metadata names these types, because an
 * IDE completes the keys within a map only from a class.
 */
final class MetadataTypes {
  interface Rule {
    void setLimit(Object value);

    void setPer(Object value);

    void setHost(List<String> value);

    void setPath(List<String> value);

    void setMethods(List<String> value);

    void setExcept(Object value);

    void setScope(List<String> value);

    void setOnDemand(boolean value);

    void setCost(long value);

    void setWait(Duration value);

    void setQueue(Object value);

    void setBan(Object value);

    void setMaxHold(Duration value);

    void setRefundOn(List<String> value);

    void setOnStoreFailure(String value);

    void setShadow(boolean value);
  }

  interface Upstream {
    void setLimit(List<String> value);

    void setWithin(Duration value);

    void setRetries(int value);

    void setMaxPause(Duration value);

    void setIdempotent(boolean value);

    void setOnStoreFailure(String value);
  }

  private MetadataTypes() {}
}
