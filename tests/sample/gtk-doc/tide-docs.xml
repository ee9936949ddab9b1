<?xml version="1.0"?>
<book id="index" xmlns:xi="http://www.w3.org/2003/XInclude">
  <bookinfo><title>Tide Reference Manual</title></bookinfo>
  <chapter>
    <title>Reference</title>
    <xi:include href="xml/tide-gauge.xml"/>
  </chapter>
  <index id="api-index-full">
    <title>Index of all symbols</title>
    <xi:include href="xml/api-index-full.xml"/>
  </index>
</book>
