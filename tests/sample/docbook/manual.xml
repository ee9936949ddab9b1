<?xml version="1.0" encoding="UTF-8"?>
<book id="index">
  <title>Tidepool Kit 1.4 Manual</title>
  <chapter id="settings">
    <title>Settings</title>
    <sect1 id="settings-general">
      <title>General</title>
      <para>Leave the rocks an hour before the water turns.</para>
    </sect1>
    <sect1 id="settings-readings">
      <title>Readings</title>
      <variablelist>
        <varlistentry id="setting-buoy-wait">
          <term><varname>buoy_wait</varname> (<type>integer</type>)
            <indexterm><primary>buoy_wait setting</primary></indexterm></term>
          <listitem>
            <para>Seconds to wait for the buoy.</para>
            <note><para>Zero means for ever.</para></note>
          </listitem>
        </varlistentry>
        <varlistentry id="setting-datum">
          <term><varname>datum</varname> (<type>string</type>)</term>
          <listitem><para>The zero of a gauge.</para></listitem>
        </varlistentry>
      </variablelist>
    </sect1>
  </chapter>
  <reference id="commands">
    <title>Commands</title>
    <refentry id="open-gauge">
      <refnamediv><refname>OPEN GAUGE</refname><refpurpose>start reading</refpurpose></refnamediv>
      <refsynopsisdiv><synopsis>OPEN GAUGE station
    [ WAIT seconds ]</synopsis></refsynopsisdiv>
      <refsect1><title>Description</title><para>Opens the gauge at a station.</para></refsect1>
    </refentry>
  </reference>
  <index id="bookindex"/>
</book>
