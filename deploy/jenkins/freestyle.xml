<?xml version="1.0" encoding="UTF-8"?>
<!-- Replace PROJECT with the repository's alias, and `make test` with its own commands. -->
<project>
  <description>Tests a pull request's merge. Started by autotester.</description>
  <properties>
    <hudson.model.ParametersDefinitionProperty>
      <parameterDefinitions>
        <hudson.model.StringParameterDefinition>
          <name>PROJECT_TARGET_REPO</name>
          <description>The base repository's URL</description>
          <defaultValue></defaultValue>
          <trim>true</trim>
        </hudson.model.StringParameterDefinition>
        <hudson.model.StringParameterDefinition>
          <name>PROJECT_SOURCE_SHA</name>
          <description>The pull request's head</description>
          <defaultValue></defaultValue>
          <trim>true</trim>
        </hudson.model.StringParameterDefinition>
        <hudson.model.StringParameterDefinition>
          <name>PROJECT_TARGET_SHA</name>
          <description>The target branch's tip</description>
          <defaultValue></defaultValue>
          <trim>true</trim>
        </hudson.model.StringParameterDefinition>
        <hudson.model.StringParameterDefinition>
          <name>PULLREQUESTNUM</name>
          <description>The pull request's number</description>
          <defaultValue></defaultValue>
          <trim>true</trim>
        </hudson.model.StringParameterDefinition>
        <hudson.model.StringParameterDefinition>
          <name>AUTOTESTER_BUILD_ID</name>
          <description>Lets the bot find this build after a lost reply</description>
          <defaultValue></defaultValue>
          <trim>true</trim>
        </hudson.model.StringParameterDefinition>
      </parameterDefinitions>
    </hudson.model.ParametersDefinitionProperty>
  </properties>
  <scm class="hudson.scm.NullSCM"/>
  <assignedNode>linux</assignedNode>
  <canRoam>false</canRoam>
  <concurrentBuild>true</concurrentBuild>
  <builders>
    <hudson.tasks.Shell>
      <command><![CDATA[autotester checkout --repo "$PROJECT_TARGET_REPO" \
    --source "$PROJECT_SOURCE_SHA" --target "$PROJECT_TARGET_SHA" source
cd source
make test
]]></command>
    </hudson.tasks.Shell>
  </builders>
  <publishers/>
  <buildWrappers/>
</project>
