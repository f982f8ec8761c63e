<coverage line-rate="1"/>
