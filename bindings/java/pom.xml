<?xml version="1.0" encoding="UTF-8"?>
<!-- CMake builds the jar, which holds this file, so that Maven can install it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cudec</groupId>
  <artifactId>cudec</artifactId>
  <version>0.1.0</version>
  <packaging>jar</packaging>
  <name>cudec</name>
  <description>LZ4, Snappy, Zstandard, Deflate and protobuf on NVIDIA GPUs</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>
</project>
