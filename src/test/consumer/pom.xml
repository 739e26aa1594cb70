<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>consumer</artifactId>
  <version>1</version>
  <description>A program that uses Tempograph as a library. Run it with: mvn compile exec:exec</description>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>25</maven.compiler.release>
    <tempograph.version>0.2.0</tempograph.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>tempograph</groupId>
      <artifactId>tempograph</artifactId>
      <version>${tempograph.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <commandlineArgs>--add-modules jdk.incubator.vector -classpath %classpath example.Example</commandlineArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
