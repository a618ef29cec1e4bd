<doxygenlayout version="1.0">
  <navindex>
    <tab type="mainpage" visible="yes" title="Start"/>
    <tab type="pages" visible="yes" title="Contents" intro="Every page of the manual."/>
    <tab type="usergroup" title="API">
      <tab type="filelist" visible="yes" title="Headers" intro="What students, judges and users of the simulator include."/>
      <tab type="classlist" visible="yes" title="Classes" intro="The types of the simulator and of the judges."/>
      <tab type="namespacelist" visible="yes" title="Namespaces" intro="The same, with the free functions."/>
    </tab>
  </navindex>
</doxygenlayout>
