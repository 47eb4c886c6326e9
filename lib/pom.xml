<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weir</groupId>
    <artifactId>weir-parent</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>weir-libraries</artifactId>
  <packaging>pom</packaging>
  <name>Weir libraries</name>
  <description>Builds the libraries without the command, the examples and the benchmarks.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <modules>
    <module>../testing</module>
    <module>core</module>
    <module>redis</module>
    <module>jdbc</module>
    <module>http</module>
    <module>client</module>
    <module>micrometer</module>
    <module>servlet</module>
    <module>grpc</module>
    <module>spring-boot-starter</module>
    <module>bom</module>
  </modules>
</project>
