<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent, or importing this would also set the versions of Weir's own test libraries. -->
  <groupId>dev.weir</groupId>
  <artifactId>weir-bom</artifactId>
  <version>1.1.0</version>
  <packaging>pom</packaging>

  <name>Weir BOM</name>
  <description>The versions of Weir's libraries.</description>
  <url>${weir.url}</url>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <developers>
    <developer>
      <name>The Weir maintainers</name>
      <url>${weir.url}</url>
    </developer>
  </developers>

  <scm>
    <url>${weir.url}</url>
    <connection>${weir.scm}</connection>
  </scm>

  <properties>
    <!-- scripts/stage-release sets the home page and the repository. Other builds name neither. -->
    <weir.url/>
    <weir.scm/>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.weir</groupId>
        <artifactId>weir-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.weir</groupId>
        <artifactId>weir-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.weir</groupId>
        <artifactId>weir-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.weir</groupId>
        <artifactId>weir-http</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.weir</groupId>
        <artifactId>weir-client</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.weir</groupId>
        <artifactId>weir-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.weir</groupId>
        <artifactId>weir-servlet</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.weir</groupId>
        <artifactId>weir-grpc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.weir</groupId>
        <artifactId>weir-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>flatten-maven-plugin</artifactId>
            <version>1.10.1</version>
            <configuration>
              <flattenMode>ossrh</flattenMode>
              <updatePomFile>true</updatePomFile>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <pomElements>
                <dependencyManagement>interpolate</dependencyManagement>
              </pomElements>
            </configuration>
            <executions>
              <execution>
                <phase>process-resources</phase>
                <goals>
                  <goal>flatten</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
