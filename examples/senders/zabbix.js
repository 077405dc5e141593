// The script of a Zabbix media type of type Webhook. Give it these parameters:
//
//   hookline_url         https://hooks.example.com/hook/zabbix
//   hookline_secret      the source's secret
//   zabbix_url           {$ZABBIX.URL}
//   alert_message        {ALERT.MESSAGE}
//   alert_subject        {ALERT.SUBJECT}
//   event_id             {EVENT.ID}
//   event_name           {EVENT.NAME}
//   event_nseverity      {EVENT.NSEVERITY}
//   event_tags           {EVENT.TAGS}
//   event_update_status  {EVENT.UPDATE.STATUS}
//   event_value          {EVENT.VALUE}
//   host_ip              {HOST.IP}
//   host_name            {HOST.NAME}
//   trigger_id           {TRIGGER.ID}
//
// The action needs a recovery operation as well, or no alert will ever end.

var fields = JSON.parse(value);
var url = fields.hookline_url;
var request = new HttpRequest();

request.addHeader('Content-Type: application/json');
request.addHeader('Authorization: Bearer ' + fields.hookline_secret);
delete fields.hookline_url;
delete fields.hookline_secret;
request.post(url, JSON.stringify(fields));

// Zabbix tries again only if the script throws.
if (request.getStatus() !== 200) {
    throw 'hookline answered ' + request.getStatus();
}
return 'OK';
