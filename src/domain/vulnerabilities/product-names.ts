/**
 * One product a line, as scanners call it (httpx's technologies, nmap's products and CPE names, `Server` headers)
 * and as NVD, CNAs and CISA do. A name that differs only in case, punctuation or its vendor needs no entry.
 */
const SYNONYMS = [
  ['nginx', 'igor_sysoev:nginx', 'nginx:nginx', 'f5:nginx', 'f5:nginx_open_source', 'nginx_open_source'],
  ['apache:http_server', 'Apache', 'Apache httpd'],
  [
    'microsoft:internet_information_services',
    'microsoft:internet_information_server',
    'internet_information_services',
    'IIS',
    'Microsoft-IIS',
    'Microsoft IIS httpd',
  ],
  ['apache:tomcat', 'Tomcat'],
  ['apache:traffic_server', 'ATS'],
  ['apache:log4j', 'Apache Log4j2'],
  ['eclipse:jetty', 'mortbay:jetty', 'Jetty'],
  ['openbsd:openssh', 'OpenSSH', 'OpenSSH for_Windows'],
  ['dropbear_ssh', 'Dropbear', 'Dropbear sshd', 'matt_johnston:dropbear_ssh_server'],
  ['litespeed_web_server', 'LiteSpeed', 'LiteSpeed httpd'],
  ['caddy', 'Caddy httpd'],
  ['varnish_cache', 'Varnish', 'varnish-cache:varnish'],
  ['squid', 'Squid http proxy'],
  ['haproxy', 'HAProxy http proxy'],
  ['phusion:passenger', 'Passenger'],
  ['exim', 'Exim smtpd'],
  ['postfix', 'Postfix smtpd'],
  ['dovecot', 'Dovecot imapd', 'Dovecot pop3d'],
  ['samba', 'Samba smbd'],
  ['isc:bind', 'BIND', 'BIND 9', 'ISC BIND 9'],
  ['vsftpd', 'beasts:vsftpd', 'vsftpd:vsftpd'],
  ['mysql', 'mysql:mysql', 'oracle:mysql', 'oracle:mysql_server'],
  ['postgresql', 'PostgreSQL DB'],
  ['redis', 'redislabs:redis', 'Redis key-value store'],
  ['elasticsearch', 'elasticsearch:elasticsearch', 'Elasticsearch REST API'],
  ['microsoft:sql_server', 'MSSQL'],
  ['microsoft:exchange_server', 'Outlook Web App', 'Microsoft Exchange smtpd'],
  ['microsoft:sharepoint_server', 'microsoft:sharepoint_enterprise_server', 'Microsoft SharePoint'],
  ['atlassian:jira', 'atlassian:jira_software', 'atlassian:jira_software_data_center'],
  ['atlassian:confluence', 'Confluence'],
  ['gitlab', 'GitLab CE/EE'],
  ['zimbra', 'zimbra:collaboration', 'zimbra_collaboration_suite', 'Zimbra Collaboration Suite (ZCS)'],
  ['roundcube:webmail', 'RoundCube'],
  ['magento', 'adobe:commerce', 'magento_open_source'],
  ['rubyonrails:rails', 'Ruby on Rails'],
  ['dotnetnuke', 'DNN', 'DotNetNuke (DNN)'],
  ['liferay_portal', 'Liferay'],
  ['umbraco_cms', 'Umbraco'],
  ['oracle:weblogic_server', 'WebLogic', 'Weblogic Server', 'Oracle WebLogic admin httpd'],
  ['f5:big-ip_local_traffic_manager', 'F5 BigIP', 'BigIP'],
  [
    'citrix:netscaler_application_delivery_controller',
    'citrix:application_delivery_controller_firmware',
    'NetScaler ADC',
    'Citrix NetScaler',
  ],
  ['vmware:esxi', 'VMware ESXi Server httpd'],
  ['mikrotik:routeros', 'RouterOS', 'MikroTik router config httpd'],
];

/** In lower case, without spaces or punctuation. */
export function plainName(name: string): string {
  return name.toLowerCase().replaceAll(/[^\p{L}\p{N}+#]/gu, '');
}

const USUAL_NAMES = new Map(
  SYNONYMS.flatMap(([usual = '', ...others]) =>
    others.map((other) => [plainName(other), plainName(usual)] as const),
  ),
);

export function usualName(plain: string): string {
  return USUAL_NAMES.get(plain) ?? plain;
}
