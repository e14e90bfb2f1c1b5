<!-- The labelling configuration for tasks that Assay exports to Label Studio. Add your own span labels.
     A label task needs Choices with the task's name, and finer labels the Choices "fine_label", for each region.
     Rankings need a Text "question", a List "candidates" and a Ranker "rank". -->
<View>
  <Text name="source" value="$source"/>
  <Labels name="evidence" toName="source"><Label value="evidence"/></Labels>
  <Text name="output" value="$output"/>
  <Labels name="spans" toName="output">
    <Label value="conflict"/><Label value="baseless"/><Label value="unlabelled"/>
  </Labels>
  <TextArea name="span_note" toName="output" perRegion="true"/>
  <TextArea name="reason" toName="output" perRegion="true"/>
  <TextArea name="note" toName="output"/>
</View>
